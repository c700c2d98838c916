"""The catalog, downloads, one recipe a cohort, and simulated cohorts."""
