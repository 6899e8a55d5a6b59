#!/usr/bin/env bash
# Makes a virtual environment over the system's Python and ROS, with the libraries of pyproject.toml.
set -euo pipefail
venv=${1:?usage: make_venv.sh FOLDER}
checkout=$(realpath "$(dirname "$0")/..")
pip=("$venv/bin/python" -m pip)

python3 -m venv --system-site-packages "$venv"
touch "$venv/COLCON_IGNORE"
# colcon needs a setuptools below 80, and those from 71 on need a recent packaging.
"${pip[@]}" install "pip>=26.3" "setuptools<80" "packaging>=24.2"

# Keep an installed torch, and the major version of NumPy that it and ROS were compiled for.
"${pip[@]}" list --format=freeze |
    sed -nE '/^torch(vision)?==/p; s/^(numpy==[0-9]+).*/\1.*/p' > "$venv/constraints.txt"
"${pip[@]}" install --constraint "$venv/constraints.txt" --only-deps "$checkout"
