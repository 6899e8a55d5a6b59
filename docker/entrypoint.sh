#!/usr/bin/env bash
set -e
# shellcheck source=/dev/null
source /opt/placewise/install/setup.bash
exec "$@"
