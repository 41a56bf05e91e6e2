PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: run stan quick test lint bench image wine requirements

run: $(VENV)/.run  ## start the dashboard; pass options as ARGS="--port 9000"
	$(BIN)/nuisance-lab $(ARGS)

stan: $(VENV)/.run  ## set up Stan for the exact study
	$(BIN)/nuisance-lab install-stan

quick: $(VENV)/.dev  ## run the tests that need no browser, server or Stan, in under a minute
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -m "not slow" $(ARGS)

test: $(VENV)/.browser  ## run all the tests; choose some with ARGS="-k cache"
	-$(BIN)/nuisance-lab install-stan --rowwise
	$(BIN)/pytest $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/.browser  ## run the benchmarks; choose some with ARGS=table2
	$(BIN)/nuisance-lab install-stan --rowwise
	$(BIN)/python -m benchmarks $(ARGS)

image: $(VENV)/.browser  ## build the workshop image and try it, with Docker or else buildah
	$(BIN)/python -m tests.image

wine: $(VENV)/.browser  ## try the wheel on Windows's Python, under Wine
	$(BIN)/python -m tests.wine

requirements: $(VENV)/.dev  ## pin pyproject.toml's dependencies
	$(BIN)/uv pip compile -q --universal --python-version 3.11 --no-annotate --custom-compile-command "make requirements" \
		pyproject.toml -o requirements.txt
	$(BIN)/uv pip compile -q --universal --python-version 3.11 --no-annotate --custom-compile-command "make requirements" \
		pyproject.toml --extra dev -c requirements.txt -o requirements-dev.txt

$(VENV)/.run: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: try make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --disable-pip-version-check -r requirements.txt -e .
	touch $@

$(VENV)/.dev: $(VENV)/.run requirements-dev.txt
	$(BIN)/python -m pip install --disable-pip-version-check -q -r requirements-dev.txt
	touch $@

# Tests that need a missing browser, R or Stan are skipped, or fail if CI is set.
$(VENV)/.browser: $(VENV)/.dev
	-(command -v chromium || command -v chromium-browser || $(BIN)/playwright install chromium) && touch $@
