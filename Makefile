# Every target sets up the virtual environment that it needs, under .venvs/.
PYTHON ?= python3
WORKERS ?= 2

STUDY := .venvs/study
DEV := .venvs/dev
DOCS := .venvs/docs

# Tests that run a second time, with an index check on every array access in the kernels.
BOUNDSCHECK_TESTS := tests/saving/test_damage.py tests/pruning/test_prune.py tests/kernels tests/measures tests/ensembles/test_bounds.py tests/studies/test_generalization.py
BOUNDSCHECK_TESTS += tests/online/test_bounds.py tests/learners/test_neighbors.py tests/test_drift.py
BOUNDSCHECK_TESTS += tests/blending/test_selection.py tests/ensembles/test_forest.py tests/panels
BOUNDSCHECK_TESTS += tests/decompositions/test_subsets.py
BOUNDSCHECK_TESTS += tests/ensembles/test_negative_correlation.py::test_awkward_tables

PYTEST := $(DEV)/bin/python -m pytest --numprocesses $(WORKERS) --dist loadfile

.PHONY: study test lint docs figures bench asv-quick clean

study: $(STUDY)/installed
	$(STUDY)/bin/fastens study generalization breast

test: $(DEV)/installed
	$(PYTEST)
	NUMBA_BOUNDSCHECK=1 $(PYTEST) $(BOUNDSCHECK_TESTS)

lint: $(DEV)/installed
	$(DEV)/bin/python -m ruff check .
	$(DEV)/bin/python -m ruff format --check .
	$(DEV)/bin/python -m mypy

# The manual, as site/index.html. A broken link or a public name without a description fails.
docs: $(DOCS)/installed
	NO_MKDOCS_2_WARNING=1 $(DOCS)/bin/python -m mkdocs build --strict

# Follows the tutorials, prints their output, and puts their pictures in docs/figures.
figures: $(DEV)/installed
	$(DEV)/bin/python -m tests.test_docs

# To pick rows: make bench ARGS="measures threads". To time fastens alone: ARGS="--no-peers"
bench: .venvs/bench/peers
	.venvs/bench/bin/python -m benchmarks $(ARGS)

# Every asv benchmark once, at the sizes that the tests have compiled. Nothing is recorded.
asv-quick: $(DEV)/installed
	@test -f ~/.asv-machine.json || $(DEV)/bin/asv machine --yes >/dev/null
	FASTENS_BENCH_SCALE=0.02 $(DEV)/bin/asv run --quick --python=same --launch-method=forkserver \
		--dry-run --show-stderr

# Little of these is used, so their dependencies stay out. If this fails, they show as missing.
.venvs/bench/peers: .venvs/bench/installed
	-@$(@D)/bin/python -m pip install --quiet --disable-pip-version-check --no-deps \
		capymoa autogluon.core autogluon.common autogluon.features && touch $@

clean:
	rm -rf .venvs .asv .benchmarks .hypothesis .mypy_cache .pytest_cache .ruff_cache dist site

EXTRAS_dev := [dev]
EXTRAS_docs := [docs]
EXTRAS_bench := [bench]

.venvs/%/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "fastens needs Python 3.11 or later: name one with PYTHON=..." >&2; exit 1; }
	@echo "Installing fastens and its dependencies in $(@D), once."
	@$(PYTHON) -m venv $(@D)
	@$(@D)/bin/python -m pip install --quiet --disable-pip-version-check --editable ".$(EXTRAS_$*)"
	@touch $@
