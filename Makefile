PYTHON ?= python3
export PIP_DISABLE_PIP_VERSION_CHECK := 1
BIN := .venv/bin

.PHONY: demo install test lint bench install-test chaos fleet-test
.NOTPARALLEL:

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
	$(BIN)/mypy --strict --cache-dir .mypy_cache/deploy deploy/check_python.py
	$(BIN)/lint-imports

bench: bench-throughput bench-latency bench-footprint bench-lookup  ## Speed: make bench DATA=folder

install-test: .venv/installed-test  ## Install as a user does, and use it outside the checkout
	$(BIN)/python -m tests.installed

chaos: .venv/installed-test  ## A million events and a hundred faults, with nothing lost
	$(BIN)/python -m tests.chaos.run $(ARGS)

fleet-test: .venv/installed-test  ## Run deploy/compose.yaml in Docker, and harm each container
	$(BIN)/python -m tests.containers.run $(ARGS)

bench-lookup: .venv/peers/installed

bench-teams bench-release: .venv/release/installed
bench-teams bench-release: BESIDE := --beside $(CURDIR)/.venv/release/bin/thrice

bench-%: .venv/installed-bench  ## One benchmark, such as: make bench-quality DATA=folder
	$(BIN)/python -m tests.benchmarks.$* $(DATA) $(BESIDE) $(ARGS)

$(BIN)/python:
	@$(PYTHON) deploy/check_python.py
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	@echo "Installing into .venv; this takes about a minute."
	$(BIN)/python -m pip install --quiet --editable .
	$(BIN)/python -m compileall -q producers pipeline workers
	touch $@

.venv/installed-test: pyproject.toml | $(BIN)/python
	@echo "Installing into .venv; this takes about two minutes."
	$(BIN)/python -m pip install --quiet --editable '.[test,lint]'
	$(BIN)/python -m compileall -q producers pipeline workers
	touch $@ .venv/installed

.venv/installed-bench: .venv/installed-test
	$(BIN)/python -m pip install --quiet --editable '.[bench]'
	touch $@

# The first release, from this repository's history, to measure against.
.venv/release/installed: | $(BIN)/python
	$(PYTHON) -m venv .venv/release
	mkdir -p .venv/release/source && git archive 371a137 | tar -x -C .venv/release/source
	.venv/release/bin/python -m pip install --quiet .venv/release/source
	touch $@

# mem0 needs other versions of some libraries, so it gets an environment of its own.
.venv/peers/installed: | $(BIN)/python
	$(PYTHON) -m venv .venv/peers
	.venv/peers/bin/python -m pip install --quiet 'mem0ai==2.2.1' 'fastembed>=0.10,<0.11'
	touch $@
