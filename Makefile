PYTHON ?= python3
ARGS ?=
# Where the newest release of a package has no wheel for this machine, an older one that has is taken.
INSTALL := pip install --quiet --disable-pip-version-check --prefer-binary

# In the conda environment of environment.yml, use that. Anywhere else, make .venv.
ifneq ($(shell test -x "$(CONDA_PREFIX)/bin/mirlib" && echo yes),)
BIN := "$(CONDA_PREFIX)/bin"
READY :=
TOOLS :=
else
BIN := .venv/bin
READY := .venv/.ready
TOOLS := .venv/.tools
endif

.PHONY: demo replicate test lint lab bench reports

demo: $(READY)
	$(BIN)/python -m mirlib run --demo $(ARGS)

replicate: $(READY)
	$(BIN)/python -m mirlib run $(ARGS)

test: $(TOOLS)
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest -n auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: $(TOOLS)
	$(BIN)/python -m ruff check
	$(BIN)/python -m ruff format --check
	$(BIN)/python -m mypy

# JupyterLab's root is the checkout, so that the notebooks' links to the docs open.
lab: $(READY)
	$(BIN)/python -m jupyterlab --version >/dev/null 2>&1 || $(BIN)/python -m $(INSTALL) -e '.[lab]'
	$(BIN)/python -m jupyterlab --notebook-dir=. notebooks/00_start_here.ipynb $(ARGS)

bench: $(TOOLS)
	$(BIN)/python -m tests.benchmarks $(ARGS)

# Refresh the committed replication, with the versions in constraints.txt and in an environment of its own.
reports:
	$(PYTHON) -m venv .venv-pinned
	.venv-pinned/bin/python -m $(INSTALL) -c constraints.txt -e .
	.venv-pinned/bin/python -m mirlib run --full --out reports $(ARGS)
	.venv-pinned/bin/python -m mirlib scorecard reports

.venv/.ready: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "mirlib needs Python 3.11 or newer: make PYTHON=python3.12 ...")'
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	.venv/bin/python -m $(INSTALL) -e .
	touch $@

.venv/.tools: .venv/.ready
	.venv/bin/python -m $(INSTALL) -e '.[dev]'
	touch $@
