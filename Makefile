PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo demo-abstractive test lint format peers

demo: .venv/base.stamp
	$(BIN)/tuum summarize examples/volikogu.txt examples/report.md --words 130

# Downloads facebook/bart-large-cnn (1.6 GB) the first time.
demo-abstractive: .venv/base.stamp
	$(BIN)/tuum summarize examples/report.md --abstractive --words 130

test: lint
	$(BIN)/pytest -q

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

format: .venv/dev.stamp
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

# What benchmarks/ compares Tuum with.
peers: .venv/dev.stamp
	$(BIN)/pip install --quiet --group peers

.venv/base.stamp: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet "pip>=25.1"
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev.stamp: .venv/base.stamp
	$(BIN)/pip install --quiet --group dev --editable ".[train]"
	touch $@
