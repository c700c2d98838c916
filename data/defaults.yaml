# Each notebook's parameters as it ships. A run is compared with these, and not with the parameters cell, which a user
# may have edited and saved. Whoever changes a default on purpose changes it here too.
00_start_here: {n_people: 40, n_mirnas: 2000, panel_size: 10}
01_pca_biomarkers: {matrix: null, samples: null, label: null, case: null, control: null, group: null, scale: null, panel_size: 10,
  n_components: 2, target_source: miRTarBase}
02_udb_validation:
  matrix: null
  samples: null
  label: null
  case: null
  control: null
  group: null
  scale: null
  panel: []
  svm_cost: 1.0
  target_source: miRTarBase
03_tcga_discretization:
  matrix: null
  samples: null
  label: null
  classes: []
  group: null
  site: null
  scale: null
  threshold: 30
  train_share: 0.4
  cost: 1.0
04_pdac_integration:
  matrix: null
  mrna_matrix: null
  samples: null
  mrna_samples: null
  label: null
  case: null
  control: null
  group: null
  scale: null
  mrna_scale: null
  correlation: null
  validation: []
  other_cancers: [breast, liver, lung]
  targets: null
  gene_sets: GO
  max_r: -0.3
  alpha: 0.05
  min_accuracy: 0.8
  min_validation_accuracy: 0.7
05_gbm_cs_subtyping:
  matrix: null
  mrna_matrix: null
  samples: null
  label: null
  group: null
  scale: null
  mrna_scale: null
  classes: []
  max_features: 450
  n_markers: 121
  known_markers: [CD44, ASCL1, hsa-miR-9]
  gene_sets: GO
06_your_own_cohort:
  matrix: null
  samples: null
  label: null
  case: null
  control: null
  group: null
  site: site
  covariates: []
  scale: null
  reference: []
  panel: []
  panel_size: null
  max_assays: null
  measurable: null
  measurable_scale: null
  selectors: [PCA, t-test, lasso, elastic net, fixed panel]
  classifiers: [logistic, PCA-LDA, SVM]
  specificity: null
  sensitivity: null
  prevalence: null
  permutations: null
  validation_matrix: null
  validation_samples: null
  validation_scale: null
07_tissue_of_origin: {distorted: 0.9, abstain: 0.03}
08_panel_transfer: {panel_size: 30, n_pairs: 9}
