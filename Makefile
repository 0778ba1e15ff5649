UV := $(or $(shell command -v uv 2>/dev/null),.tools/bin/uv)
BIN := .venv/bin
PYTEST_FLAGS ?= -n 2

.PHONY: setup test lint python-packages

setup: python-packages

.tools/bin/uv:
	python3 -m venv .tools && .tools/bin/pip install --quiet uv

python-packages: $(UV)
	$(UV) sync --quiet --frozen --all-extras --compile-bytecode

test: setup
	$(BIN)/pytest $(PYTEST_FLAGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
