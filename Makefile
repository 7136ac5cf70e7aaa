PYTHON ?= python3
BIN := .venv/bin
# The tests start hundreds of processes, and without bytecode each compiles all that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: floors test test-slow lint examples bench .venv

floors: .venv
	$(BIN)/pytest -q -m floors

test: lint
	$(BIN)/coverage erase
	$(BIN)/pytest -q -n 2 --dist worksteal tests/evals
	$(BIN)/coverage run -m pytest -q -n 2 --dist worksteal -m "not slow" tests/unit
	$(BIN)/coverage combine --quiet
	$(BIN)/coverage report

test-slow: .venv
	$(BIN)/pytest -q -n 2 --dist worksteal -m slow

examples: .venv
	$(BIN)/python examples/attributes.py
	$(BIN)/python examples/matching.py
	$(BIN)/python examples/tickets.py
	$(BIN)/python examples/few_labels.py
	$(BIN)/python examples/no_labels.py
	$(BIN)/python examples/unfamiliar.py
	$(BIN)/python examples/watching.py

lint: .venv
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

.venv: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile -r requirements.txt
	$(BIN)/pip install --quiet --no-deps --no-build-isolation -e .
	touch $@

bench: .venv .venv-peers/installed
	$(BIN)/python bench/run.py

# The peers bring pytest plugins of their own, so they get another environment.
.venv-peers/installed: pyproject.toml
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet -e ".[peers]"
	touch $@
