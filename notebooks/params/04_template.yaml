# One cohort with both assays on cases and controls, as the paper had. The template's values are SIMULATED.
# mirlib run 04 -f notebooks/params/04_template.yaml
matrix: notebooks/params/template_matrix.csv
mrna_matrix: notebooks/params/template_mrna.csv  # the same sample ids; gene symbols, Entrez or Ensembl ids
samples: notebooks/params/template_samples.csv
label: diagnosis
case: case
control: control
scale: counts  # leave the scales out to have them inferred
mrna_scale: log
targets: notebooks/params/template_targets.csv  # leave out for miRTarBase, miRDB and TargetScan
gene_sets: None  # a GMT file; leave out for GO
other_cancers: []  # leave out for TCGA breast, liver and lung
# validation:  # each has matrix, mrna_matrix or both
#   - name: second hospital
#     mrna_matrix: other_mrna.csv
#     samples: other_samples.csv
