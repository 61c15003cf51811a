# Each target makes the environment that it needs, in .venv.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: lab demo test check bench pins clean

lab: $(READY)  ## The panel, in JupyterLab
	$(BIN)/deepcritical lab

demo: $(READY)  ## The sample questions, with no browser
	$(BIN)/deepcritical demo

test: $(READY)  ## Tests, documentation examples and notebooks
	$(BIN)/pytest -n 2 --dist loadfile --nbval-lax --nbval-current-env tests notebooks

check: $(READY)  ## Style, types and layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)  ## Every benchmark, or those in ONLY="stance faults"
	$(BIN)/python -m benchmarks $(ONLY)

pins: $(READY)  ## Pin every package again, after a change to pyproject.toml
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet -o constraints.txt

clean:
	rm -rf .venv

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed. Name one: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -c constraints.txt -e '.[dev]'
	touch $@
