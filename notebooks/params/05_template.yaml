# Your own classes from miRNA and mRNA of the same samples. The template's values are SIMULATED.
# mirlib run 05 -f notebooks/params/05_template.yaml
matrix: notebooks/params/template_matrix.csv
mrna_matrix: notebooks/params/template_mrna.csv  # the same sample ids; gene symbols, Entrez or Ensembl ids
samples: notebooks/params/template_samples.csv
label: diagnosis  # two or more classes, each with six patients or more
group: patient  # leave out if everyone gave one sample
scale: counts  # leave the scales out to have them inferred
mrna_scale: log
n_markers: 20
known_markers: [hsa-miR-16]
gene_sets: None  # a GMT file; leave out for GO
