PYTHON ?= python3
SITE ?= demo-site
BIN := .venv/bin

.PHONY: install demo test lint constraints

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

demo: install
	$(BIN)/quayline demo "$(SITE)"

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/sqlfluff lint dbt/models
	$(BIN)/lint-imports

# Pins whatever .venv holds now.
constraints:
	$(BIN)/python -m pip list --format=freeze --exclude quayline --exclude pip \
		--exclude setuptools --exclude wheel > constraints.txt
