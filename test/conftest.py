import pytest

from placewise_core.inference.perception import Perception
from placewise_core.recordings.folder import ImageFolder
from placewise_sim import SAMPLE
from placewise_sim.isolation import isolate
from sbow_localizer.maps.building import build_map

pytest_plugins = ["ros_harness"]
isolate()


@pytest.fixture(scope="session")
def perception():
    return Perception()


@pytest.fixture(scope="session")
def day():
    return ImageFolder(SAMPLE / "day")


@pytest.fixture(scope="session")
def dusk():
    return ImageFolder(SAMPLE / "dusk")


@pytest.fixture(scope="session")
def day_map(day, perception):
    return build_map([day], perception)


@pytest.fixture(scope="session")
def map_file(day_map, tmp_path_factory):
    path = tmp_path_factory.mktemp("map") / "day.map"
    day_map.save(path)
    return path
