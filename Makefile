PYTHON ?= $(shell command -v python3.11 || echo python3)
CORES ?= all
BIN := .venv/bin
READY := .venv/.installed
PEERS := .venv/.peers-installed
MKDOCS := .venv/.mkdocs-installed

.PHONY: all setup test test-fast test-cluster lint bench publish docs

all: $(READY)
	$(BIN)/snakemake --profile workflow/profiles/local --cores $(CORES)

setup: $(READY)

test: $(READY)
	$(BIN)/pytest --numprocesses auto --dist loadgroup

test-fast: $(READY)
	$(BIN)/pytest --numprocesses auto --dist loadgroup -m 'not slow and not cluster'

test-cluster: $(READY)
	timeout --signal INT --kill-after 60 900 $(BIN)/pytest -m cluster tests/cluster

bench: $(PEERS)
	$(BIN)/python -m benchmarks

publish: $(READY)
	$(BIN)/python -m publish

docs: $(MKDOCS)
	$(BIN)/mkdocs build

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

$(READY): envs/requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement envs/requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

$(PEERS): envs/bench.txt $(READY)
	$(BIN)/python -m pip install --quiet --constraint envs/requirements.txt --requirement $<
	touch $@

$(MKDOCS): envs/docs.txt $(READY)
	$(BIN)/python -m pip install --quiet --constraint envs/requirements.txt --requirement $<
	touch $@
