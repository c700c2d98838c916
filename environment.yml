name: mirlib
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - jupyterlab
  - make
  - numba
  - numpy>=2
  - pandas>=3
  - papermill
  - pyarrow
  - scikit-learn>=1.8
  - scipy
  - seaborn
  - statsmodels
  - pip
  # mirlib itself, and the rest of what pyproject.toml lists.
  - pip:
      - -e .[dev]
