# The built-in example with three classes, adjusted for age and sex, and a panel of exactly 10 miRNAs.
# mirlib run 06 -f notebooks/params/06_three_classes.yaml
case: CD, UC
control: HC
covariates: [age, sex]
panel_size: 10
