#!/usr/bin/env bash
# What ./run test does. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
ruff check . run
ruff format --check . run
mypy
mypy environment/workspace.py
pytest "$@"
