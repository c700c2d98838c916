"""From a cohort's own scale to the values that a method needs."""
