PYTHON ?= python3
BIN := .venv/bin
OLDEST ?= .venv/oldest

.PHONY: run test lint kernels quick test-oldest

run: .venv/.installed
	@echo "This seed was picked because it crosses the river. Many others stay at map 1 for long."
	$(BIN)/rcplus evolve --strategy best-parent --tournaments 600000 --seed 2 --out runs/demo

test: .venv/.installed-dev
	$(MAKE) --no-print-directory -j2 lint kernels
	$(BIN)/pytest -n auto

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

# Once, where each of pytest's workers would compile them.
kernels: .venv/.installed
	$(BIN)/rcplus study --dry-run --quiet

quick: .venv/.installed-dev
	$(BIN)/pytest -n auto tests/env tests/animat tests/evolving -k "not any_cpu and not cnn"

# The tests again, with each library at its lower bound in pyproject.toml.
# On Linux that PyTorch is a CUDA build of several gigabytes.
test-oldest: $(OLDEST)/.installed
	$(OLDEST)/bin/lint-imports --no-cache
	$(OLDEST)/bin/pytest -n auto

$(OLDEST)/.installed: pyproject.toml
	$(PYTHON) -m venv $(OLDEST)
	grep -v '^requires' pyproject.toml | grep -oE '[a-z0-9_-]+>=[0-9.]+' | sed 's/>=/==/' \
		> $(OLDEST)/bounds.txt
	$(OLDEST)/bin/pip install --quiet --no-compile --constraint $(OLDEST)/bounds.txt \
		--editable ".[dev]"
	@touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable ".[dev]"
	@touch $@ .venv/.installed
