"""miRNA targets, imputation and enrichment."""
