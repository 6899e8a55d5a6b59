"""The manifests tell the truth, and imports point one way."""

import ast
import re
import sys
from importlib.metadata import packages_distributions
from pathlib import Path
from xml.etree import ElementTree

import pytest
import tomllib
from ament_index_python import get_package_share_path

ROOT = Path(__file__).parent.parent
NODE_PACKAGES = ["pole_nbv_planner", "sbow_localizer", "wbn_place_categorizer", "placewise_sim"]
PACKAGES = ["placewise", "placewise_core", *NODE_PACKAGES]
ROSDEP_KEYS = {"cv2": "python3-opencv", "PIL": "python3-pil"}
PIP_ONLY = {"huggingface_hub", "openvino", "rosbags", "safetensors", "torch"}
PIP_ONLY |= {
    "gymnasium",
    "threadpoolctl",
    "timm",
    "torchvision",
    "transformers",
    "lz4",
    "mcap",
    "poselib",
    "zstandard",
}
ROS_MODULES = re.compile(r"rclpy|\w+_msgs|\w+_interfaces|launch|launch_ros|gz|ament_index_python")


def imports(package):
    files = list((ROOT / "src" / package / package).rglob("*.py"))
    files += (ROOT / "src" / package).glob("launch/*.py")
    nodes = [node for path in files for node in ast.walk(ast.parse(path.read_text()))]
    names = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    names += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    return {name.split(".")[0] for name in names} - set(sys.stdlib_module_names) - {package}


@pytest.mark.parametrize("package", PACKAGES)
def test_package_xml_lists_exactly_what_is_imported(package):
    declared = {
        tag.text for tag in ElementTree.parse(ROOT / "src" / package / "package.xml").iter("exec_depend")
    }
    used = imports(package) - PIP_ONLY - {"gz"}
    keys = {
        n if n in PACKAGES or ROS_MODULES.fullmatch(n) else ROSDEP_KEYS.get(n, f"python3-{n}") for n in used
    }
    assert declared == keys


def test_pyproject_lists_every_library():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    requirements = project["dependencies"] + project["optional-dependencies"]["teacher"]
    declared = {re.match(r"[\w-]+", requirement)[0] for requirement in requirements}
    distributions = packages_distributions()
    for name in set().union(*map(imports, PACKAGES)) - set(PACKAGES):
        assert ROS_MODULES.fullmatch(name) or declared & {
            d.lower().replace("_", "-") for d in distributions[name]
        }


@pytest.mark.parametrize("package", ["placewise_core", *NODE_PACKAGES])
def test_imports_point_only_at_core(package):
    assert imports(package) & set(PACKAGES) <= {"placewise_core"}


def test_launch_and_config_are_installed():
    share = get_package_share_path("placewise")
    assert (share / "launch" / "robot.launch.py").is_file()
    assert (share / "launch" / "sim.launch.py").is_file()
    assert (share / "config" / "placewise.yaml").is_file()
