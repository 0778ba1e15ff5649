UV := $(or $(shell command -v uv 2>/dev/null),.tools/bin/uv)
BIN := .venv/bin
NPM := npm --prefix frontend
UI := backend/inquest/api/static/index.html
WORKERS ?= auto
# Sorted by size, the files with one slow test each would come last, and leave all workers but one idle.
SPREAD := -n $(WORKERS) --maxprocesses 4 --dist loadfile --no-loadscope-reorder

.PHONY: setup demo test lint python-packages sandbox

setup: python-packages $(UI)

demo: setup sandbox
	$(BIN)/python scripts/demo.py

test: setup
	$(NPM) test
	$(BIN)/pytest $(SPREAD) $(PYTEST_FLAGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(NPM) run lint

python-packages: $(UV)
	$(UV) sync --quiet --frozen --all-extras --compile-bytecode

sandbox:
	@scripts/install_sandbox.sh

.tools/bin/uv:
	python3 -m venv .tools
	.tools/bin/pip install --quiet uv

frontend/node_modules/.package-lock.json: frontend/package-lock.json
	$(NPM) ci --no-audit --no-fund

$(UI): frontend/node_modules/.package-lock.json $(shell find frontend -type f -not -path '*/node_modules/*')
	$(NPM) run build
