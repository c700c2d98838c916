# The paper's own public series for steps 3 and 4. Needs internet: mirlib run 04 -f notebooks/params/04_geo.yaml
#
# NOT YET RUN ON THE REAL SERIES, only on GEO-format files from a local server. The platforms, column names and
# labels below are unconfirmed. If one is wrong, the run stops and lists those that the series has.
validation:
  - name: GSE32688
    matrix: GSE32688-GPL7723
    mrna_matrix: GSE32688-GPL570
    # GEO gives each assay of a sample its own id. Add `pair_by`, a column with the same value for both,
    # to require a negative correlation here as well.
    label: disease status
    case: pancreatic cancer
    control: non-malignant pancreas
    scale: log
    mrna_scale: log
  - name: GSE15471
    mrna_matrix: GSE15471
    label: sample
    case: tumor
    control: normal
    group: patient
  - name: GSE16515
    mrna_matrix: GSE16515
    label: tissue
    case: Tumor Tissue in Pancreatic Cancer Sample
    control: Normal Tissue in Pancreatic Cancer Sample
other_cancers:
  - name: lymphoma
    mrna_matrix: GSE14879
    label: source
    case: [lymphoma]
    control: [T cells, NK cells]
  - name: breast
    mrna_matrix: GSE10780
    label: source
    case: IDC
    control: Normal
  - name: liver
    mrna_matrix: GSE6764
    label: characteristics
    case: [very early HCC, early HCC, advanced HCC, very advanced HCC]
    control: normal liver tissue
  - name: lung
    mrna_matrix: GSE19188
    label: tissue type
    case: tumor
    control: healthy
