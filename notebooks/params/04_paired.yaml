# One cohort with both assays on tumours and normals, as the paper had. Put in your own files, then:
# mirlib run 04 -f 04_paired.yaml
matrix: mirna.csv
mrna_matrix: mrna.csv  # the same sample ids; gene symbols, Entrez or Ensembl ids
samples: samples.csv
label: label
case: tumour
control: normal
scale: log  # leave the scales out to have them inferred
mrna_scale: log
targets: targets.csv  # columns miRNA and gene; leave out for miRTarBase, miRDB and TargetScan
gene_sets: sets.gmt  # leave out for GO
other_cancers: []  # leave out for TCGA breast, liver and lung
validation:  # optional; each has matrix, mrna_matrix or both
  - name: second hospital
    mrna_matrix: other_mrna.csv
    samples: other_samples.csv
    mrna_scale: log
