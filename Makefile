# Needs only Python 3.15 or later. Everything is installed into .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint benchmark reports

demo: .venv/with-base
	$(BIN)/couplecheck check cycle d=5 p=1/3 --coupling mirror

test: .venv/with-test
	$(BIN)/python -m pytest

lint: .venv/with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: .venv/with-storm
	$(BIN)/python -m benchmarks

# Each script's LaTeX, which is committed, and its PDF, which needs TeX.
reports: .venv/with-base
	for script in reports/*.py; do \
		$(BIN)/couplecheck run $$script --tex $${script%.py}.tex --pdf $${script%.py}.pdf || exit; \
	done

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15))' || \
		{ echo 'couplecheck needs Python 3.15 or later. Name one, as in: make PYTHON=python3.15' >&2; exit 1; }
	$(PYTHON) -m venv .venv

# .venv/with-EXTRA marks that the package is installed with that extra.
.venv/with-%: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable '.$(if $(filter base,$*),,[$*])'
	@touch $@
