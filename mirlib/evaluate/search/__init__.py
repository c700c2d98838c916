"""The search for a biomarker panel: checks on the cohort, candidates, and their nested validation."""
