# Notebook 03 on your own sequencing cohort. The two files named here hold SIMULATED values: put yours in their place.
# From the checkout's top folder: mirlib run 03 -f notebooks/params/03_template.yaml
matrix: notebooks/params/template_matrix.csv  # counts, RPM or log2(RPM + 1)
samples: notebooks/params/template_samples.csv
label: diagnosis  # two classes or more
group: patient  # leave out if everyone gave one sample
site: batch  # whole values of this column are held out; optional
# classes: [case, control]
# threshold: 30
