#!/usr/bin/env bash
# Builds the wheel, installs it outside the checkout, and has it prove a fix. Also validates the compose file.
set -euo pipefail
cd "$(dirname "$0")/.."
.venv/bin/python eval/evaluate.py --suite install --quick --check
