# PCA selection, its rivals and the stability test on your own cohort. The template's values are SIMULATED.
# mirlib run 01 -f notebooks/params/01_template.yaml
matrix: notebooks/params/template_matrix.csv
samples: notebooks/params/template_samples.csv
label: diagnosis
control: control  # every other class is compared with it; add `case` to study one
group: patient  # leave out if everyone gave one sample
scale: counts
panel_size: 5
