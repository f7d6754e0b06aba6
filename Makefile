PYTHON ?= python3
BIN := .venv/bin
# pip does this for a wheel, but not for an editable install.
COMPILE := $(BIN)/python -m compileall -q compiler passes backends plugins

.PHONY: links demo quick test system-packages soak lint tables benchmarks

demo: .venv/installed links
	$(BIN)/humec verify examples/counter.hume

test:
	@$(MAKE) --no-print-directory --jobs 2 lint system-packages
	$(BIN)/pytest -n auto --dist worksteal

# The tests of each stage that are quick, and need no system package.
quick: .venv/installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/pytest -n auto -q -k "not spin and not promela and not boogie" \
		$(addprefix tests/compiler/,api elaborate format hooks ir lint pipeline runtime traces) \
		--ignore tests/compiler/elaborate/test_expansion.py \
		tests/compiler/verify/test_driver.py tests/passes/machine/test_machine_passes.py \
		tests/backends/python tests/plugins/harpo/test_front_end.py \
		$(addprefix tests/end_to_end/language/test_,absent_values.py constructs.py runtime_errors.py)

system-packages:
	@tools/install-system-packages spin=spin gcc=build-essential dot=graphviz chromium=chromium \
		iverilog=iverilog verilator=verilator yosys=yosys boogie=boogie \
		nvim=neovim firefox-esr=firefox-esr $(if $(shell command -v apt-get),tcc=tcc)

soak: .venv/installed-for-tests system-packages
	$(BIN)/pytest -q -n auto -m soak
	PYTHONPATH=tests $(BIN)/python -m trust.soak

lint: .venv/installed-for-tests links
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=.venv/imports $(BIN)/lint-imports --no-cache --no-logo

benchmarks: .venv/installed-for-benchmarks
	@tools/install-system-packages spin=spin gcc=build-essential yosys=yosys iverilog=iverilog \
		verilator=verilator
	$(BIN)/python benchmarks

# Run this after a change to the grammar.
tables: .venv/installed
	$(BIN)/python -m humec._syntax.tables
	$(BIN)/python -m humec._never_claims.tables
	$(BIN)/python -m humec.plugins.harpo.grammar

links: | $(BIN)/pip
	@tools/link-packages

# Check first: a .venv of too old a Python would stay, and fail every later install.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("humec needs Python 3.11 or later: name one, as in make demo PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml setup.py | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	$(COMPILE)
	touch $@

.venv/installed-for-tests: pyproject.toml setup.py plugins/humec-verilog/pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[test]'
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --editable plugins/humec-verilog
	$(COMPILE)
	touch $@ .venv/installed

.venv/installed-for-benchmarks: pyproject.toml setup.py | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[benchmarks]'
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --editable plugins/humec-verilog
	touch $@ .venv/installed
