#!/usr/bin/env bash
# Installs the last commit in three ways, outside the checkout: ./run environment/check_installs.sh
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/..")
sample=$checkout/src/placewise_sim/placewise_sim/sample
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
git clone --quiet "$checkout" sources

# Forget the workspace of ./run, and keep its ROS.
unset COLCON_PREFIX_PATH PYTHONPATH
export AMENT_PREFIX_PATH=$CONDA_PREFIX CMAKE_PREFIX_PATH=$CONDA_PREFIX

check_files() {
    for package in sources/src/*/setup.py; do
        package=$(basename "$(dirname "$package")")
        diff --recursive --brief --exclude __pycache__ "sources/src/$package/$package" "$1/$package"
    done
}

check_pip() {
    echo "== pip install $1"
    venv/bin/pip install --quiet "$1"
    check_files venv/lib/python3.??/site-packages
    diff --recursive --brief sources/config venv/share/placewise/config
    venv/bin/placewise map build "$sample/day" -o day.map
    venv/bin/placewise locate day.map "$sample/dusk" --csv locate.csv --report locate.html
    venv/bin/placewise replay day.map "$sample/dusk" --csv replay.csv
    venv/bin/placewise rooms predict "$sample/dusk" --csv rooms.csv
    venv/bin/placewise poles detect "$sample/dusk" --csv poles.csv
    grep --quiet localized locate.csv
    grep --quiet localized replay.csv
    venv/bin/pip uninstall --quiet --yes placewise
}

python -m venv venv
venv/bin/pip wheel --quiet --no-deps ./sources
check_pip placewise-*.whl
check_pip "git+file://$checkout"

echo "== colcon"
colcon --log-level error build --merge-install --base-paths sources/src sources/environment/tf2_msgs \
    --event-handlers console_direct- --cmake-args -DBUILD_TESTING=OFF -Wno-dev \
    -DPython3_EXECUTABLE="$(command -v python)"
check_files install/lib/python3.??/site-packages
diff --recursive --brief sources/config install/share/placewise/config
diff --recursive --brief sources/launch install/share/placewise/launch
rm -rf sources build
set +u
# shellcheck source=/dev/null
source install/local_setup.bash
install/lib/placewise/placewise demo
for node in pole_nbv_planner sbow_localizer wbn_place_categorizer; do
    # A node logs its device once it is active, and ends with status 0 when asked to stop.
    timeout --preserve-status 30 "install/lib/$node/$node" --ros-args -p map:=day.map -r __ns:=/check_installs 2>&1 |
        grep "running on"
done
echo "All three installs work."
