PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test

run: .venv/.installed
	@echo "This seed was picked because it crosses the river. Many others stay at map 1 for long."
	$(BIN)/rcplus evolve --strategy best-parent --tournaments 600000 --seed 2 --out runs/demo

test: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	$(BIN)/pytest -n auto

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	@touch $@ .venv/.installed
