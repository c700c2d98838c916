"""miRNAs with genes: targets, the marker funnel, enrichment, and subtyping on joined assays."""
