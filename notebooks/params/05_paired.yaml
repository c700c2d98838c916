# Your own classes from miRNA and mRNA of the same samples. Put in your own files, then:
# mirlib run 05 -f 05_paired.yaml
matrix: mirna.csv
mrna_matrix: mrna.csv  # the same sample ids, in any order
samples: samples.csv
label: label  # two or more classes, each with six patients or more
group: patient  # leave out if everyone gave one sample
scale: log  # leave the scales out to have them inferred
mrna_scale: log
n_markers: 20
known_markers: [hsa-miR-16]
gene_sets: None  # leave out for GO
