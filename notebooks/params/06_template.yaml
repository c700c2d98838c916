# Copy this file and the two that it names, and put your own data in them. Their values are SIMULATED.
# mirlib run 06 -f notebooks/params/06_template.yaml
matrix: notebooks/params/template_matrix.csv  # miRNAs in rows or in columns
samples: notebooks/params/template_samples.csv  # one row a sample, joined by its id
label: diagnosis
case: case
control: control
group: patient  # leave out if everyone gave one sample
covariates: [age, batch]
scale: counts
# panel_size: 5
# validation_matrix: second_cohort.csv
# validation_samples: second_cohort_samples.csv
# max_assays: 12  # the panel and its reference together
# specificity: 0.95
# prevalence: 0.05
# measurable: qpcr_pilot.csv  # a few samples from the assay that the panel must work on
