# Every target sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/bin
# The tests start many processes, and each would compile the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test quick lint docs bench leaderboard

demo: .venv/.installed
	$(BIN)/crossstudy run

test: .venv/.installed-dev
	$(BIN)/pytest -n auto --dist worksteal

quick: .venv/.installed-dev
	$(BIN)/pytest -n auto --dist worksteal -m "not slow"

# mypy names a package after its folder, so it sees this one through a link.
lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	link=$$(mktemp -d) && ln -s "$(CURDIR)" $$link/crossstudy && cd $$link && \
	"$(CURDIR)/$(BIN)/mypy" --config-file crossstudy/pyproject.toml \
		--cache-dir "$(CURDIR)/.mypy_cache" crossstudy; status=$$?; rm -r $$link; exit $$status

docs: .venv/.installed-dev
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env docs build/docs

bench: .venv/.installed
	$(BIN)/python benchmarks/run.py

leaderboard: .venv/.installed
	$(BIN)/crossstudy fetch all
	$(BIN)/crossstudy run experiment=leaderboard

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/.installed
