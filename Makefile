PYTHON ?= python3
BIN := .venv/bin

.PHONY: install run test check

install: .venv/app.installed

run: .venv/app.installed
	@$(BIN)/handful serve $(if $(PORT),--port $(PORT))

test: .venv/dev.installed
	$(BIN)/python -m pytest

check: .venv/dev.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Handful needs Python 3.11 or later. Name one with PYTHON=.")'
	$(PYTHON) -m venv .venv

.venv/app.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --constraint constraints.txt --editable .
	@touch $@

.venv/dev.installed: .venv/app.installed
	$(BIN)/python -m pip install --constraint constraints.txt --editable '.[dev]'
	@touch $@
