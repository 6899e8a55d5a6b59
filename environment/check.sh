#!/usr/bin/env bash
# What ./run test does. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
ruff check . run
ruff format --check . run
shellcheck .ci/run docker/*.sh environment/*.sh
PLACEWISE_DATA=$PWD docker-compose --file docker/compose.yaml --profile "*" config --quiet
mypy
mypy environment/workspace.py
pytest "$@"
