#!/usr/bin/env bash
# The steps that both images share: the venv route of docs/install.md, then the trunk's weights.
set -eo pipefail
checkout=$(realpath "$(dirname "$0")/..")
# shellcheck source=/dev/null
source "/opt/ros/$ROS_DISTRO/setup.bash"
cd /opt/placewise

apt-get update
apt-get install --yes --no-install-recommends python3-venv
rosdep update --rosdistro "$ROS_DISTRO"
rosdep install --default-yes --from-paths "$checkout/src" --ignore-src
rm -rf /var/lib/apt/lists/*

"$checkout/environment/make_venv.sh" venv
venv/bin/python -m colcon build --base-paths "$checkout/src" --cmake-args -DBUILD_TESTING=OFF
rm -rf build log

# shellcheck source=/dev/null
source install/setup.bash
weights=$(PLACEWISE_TRUNK_FOLDER='' HF_HOME=$PWD/hub venv/bin/python -c \
    "from placewise_core.inference.weights import locate_weights; print(locate_weights())")
install -D --mode 644 "$weights" "$PLACEWISE_TRUNK_FOLDER/model.safetensors"
rm -rf hub
