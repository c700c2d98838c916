# miRNAs screened in one cohort, genes in a second, and correlations from a third. Put in your own files, then:
# mirlib run 04 -f 04_three_cohorts.yaml
matrix: mirna.csv
samples: samples.csv
scale: log
mrna_matrix: other_mrna.csv
mrna_samples: other_samples.csv
mrna_scale: log
correlation:  # both assays on the same samples; no labels needed
  matrix: paired_mirna.csv
  mrna_matrix: paired_mrna.csv
  scale: log
  mrna_scale: log
targets: targets.csv
gene_sets: None
other_cancers: []
