# Does a fixed panel beat random ones in your own cohort? The template's values are SIMULATED.
# mirlib run 02 -f notebooks/params/02_template.yaml
matrix: notebooks/params/template_matrix.csv
samples: notebooks/params/template_samples.csv
label: diagnosis
case: case
control: control
group: patient  # leave out if everyone gave one sample
scale: counts
panel: [miR-16, miR-92a, miR-486-5p, miR-320a]  # leave out to test the paper's 12
