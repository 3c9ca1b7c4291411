PYTHON ?= python3
SITE ?= demo-site
BIN := .venv/bin
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
APT_INSTALL := $(SUDO) apt-get update -qq && \
	$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -qq
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadscope

.PHONY: install demo test test-faults test-cluster bench lint constraints

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[cluster,dev,embedding]"
	touch $@

demo: install
	$(BIN)/quayline demo "$(SITE)"

# The report is tested in a browser.
test: install
	command -v chromium || { $(APT_INSTALL) chromium; }
	$(PYTEST)

# Whole runs that are killed, starved of disk or started side by side.
test-faults: install
	test -d .venv/old-duckdb || \
		$(BIN)/python -m pip install --quiet --no-deps --target .venv/old-duckdb "duckdb==1.4.*"
	OLD_DUCKDB=$(CURDIR)/.venv/old-duckdb $(BIN)/pytest tests/faults/test_*.py

# Two workers, with Debian's PostgreSQL and Redis started on loopback for the test alone.
test-cluster: install
	command -v redis-server && ls /usr/lib/postgresql/*/bin/initdb || \
		{ $(APT_INSTALL) postgresql redis-server; }
	$(BIN)/pytest tests/cluster/test_cluster.py

bench: install
	$(BIN)/python -m benchmarks $(ONLY)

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
