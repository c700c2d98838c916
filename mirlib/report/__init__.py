"""Running notebooks, judging claims and writing reports."""
