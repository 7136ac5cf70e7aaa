PYTHON ?= python3
BIN := .venv/bin
PIP ?= $(BIN)/pip
# The tests start hundreds of processes, and without bytecode each compiles all that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: floors test test-kits test-slow lint examples bench .venv

floors: .venv
	$(BIN)/pytest -q -m floors

test: .venv
	$(MAKE) -j 2 lint test-kits
	$(BIN)/coverage erase
	$(BIN)/coverage run -m pytest -q -n 2 --dist worksteal -m "not slow" tests/unit
	$(BIN)/coverage combine --quiet
	$(BIN)/coverage report

test-kits: .venv
	$(BIN)/pytest -q tests/evals

test-slow: .venv
	$(BIN)/pytest -q -n 2 --dist worksteal -m slow tests/unit

examples: .venv
	$(BIN)/python examples/attributes.py
	$(BIN)/python examples/matching.py
	$(BIN)/python examples/tickets.py
	$(BIN)/python examples/few_labels.py
	$(BIN)/python examples/no_labels.py
	$(BIN)/python examples/unfamiliar.py
	$(BIN)/python examples/watching.py
	$(BIN)/python examples/labelling.py

lint: .venv
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

.venv: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(PIP) install --quiet --no-compile -r requirements.txt
	$(PIP) install --quiet --no-deps --no-build-isolation -e .
	touch $@

bench: .venv .venv-peers/installed
	$(BIN)/python bench/run.py

# The peers bring pytest plugins of their own, so they get another environment.
.venv-peers/installed: pyproject.toml
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet -e ".[peers]"
	touch $@
