PYTHON ?= python3
ARGS ?=

# In the conda environment of environment.yml, use that. Anywhere else, make .venv.
ifneq ($(shell test -x "$(CONDA_PREFIX)/bin/mirlib" && echo yes),)
BIN := "$(CONDA_PREFIX)/bin"
READY :=
else
BIN := .venv/bin
READY := .venv/.ready
endif

.PHONY: demo replicate test lint lab bench reports

demo: $(READY)
	$(BIN)/python -m mirlib run --demo $(ARGS)

replicate: $(READY)
	$(BIN)/python -m mirlib run $(ARGS)

test: $(READY)
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest -n auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: $(READY)
	$(BIN)/python -m ruff check
	$(BIN)/python -m ruff format --check
	$(BIN)/python -m mypy

lab: $(READY)
	$(BIN)/python -m jupyterlab --version >/dev/null 2>&1 || $(BIN)/python -m pip install --quiet -e '.[lab]'
	$(BIN)/python -m jupyterlab notebooks $(ARGS)

bench: $(READY)
	$(BIN)/python -m tests.benchmarks $(ARGS)

# Refresh the committed replication.
reports: $(READY)
	$(BIN)/python -m mirlib run --full --out reports $(ARGS)
	$(BIN)/python -m mirlib scorecard reports

.venv/.ready: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "mirlib needs Python 3.11 or newer: make PYTHON=python3.12 ...")'
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev]'
	touch $@
