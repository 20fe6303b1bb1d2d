PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-browser test-slow

run: .venv/.run
	$(BIN)/streamlit run app.py

test: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses 2 --dist loadfile --ignore tests/browser

test-browser: .venv/.test
	$(BIN)/pytest --numprocesses 2 --dist loadfile tests/browser

test-slow: .venv/.test
	$(BIN)/pytest --numprocesses 2 -m slow

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Splitwood needs Python 3.11 or later: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.run: requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install -r requirements.txt
	touch $@

.venv/.test: requirements.txt requirements-dev.txt | $(BIN)/python
	$(BIN)/python -m pip install -r requirements-dev.txt
	touch $@ .venv/.run
