PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo install test lint

demo: .venv/installed  ## Watch scripted agents make a mistake three times, and the fourth avoid it
	$(BIN)/thrice demo

install: .venv/installed  ## Install into .venv

test: .venv/installed-test  ## Run the tests
	$(BIN)/pytest -q -n 2 --dist loadfile

# mypy cannot follow the package-dir mapping, so it is shown the folders under their installed names.
lint: .venv/installed-test  ## Check style, types and the direction of imports
	mkdir -p .venv/tree/thrice
	for name in producers pipeline workers; do ln -sfn ../../../$$name .venv/tree/thrice/$$name; done
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	MYPYPATH=.venv/tree $(BIN)/mypy --strict -p thrice
	$(BIN)/lint-imports

bench-%: .venv/installed-bench  ## One benchmark, such as: make bench-quality DATA=folder
	$(BIN)/python -m tests.benchmarks.$* $(DATA) $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "thrice needs Python 3.11 or newer; try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q producers pipeline workers
	touch $@

.venv/installed-test: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[test,lint]'
	$(BIN)/python -m compileall -q producers pipeline workers
	touch $@ .venv/installed

.venv/installed-bench: .venv/installed-test
	$(BIN)/python -m pip install --quiet --editable '.[bench]'
	touch $@
