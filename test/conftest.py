from dataclasses import replace

import pytest

from placewise.sightings import Lookout
from placewise_core.recordings.folder import ImageFolder
from placewise_sim import SAMPLE
from placewise_sim.isolation import isolate
from sbow_localizer.maps.building import build_map
from sbow_localizer.maps.map_file import save_map

pytest_plugins = ["ros_harness"]
isolate()


@pytest.fixture(scope="session")
def lookout():
    return Lookout()


@pytest.fixture(scope="session")
def day():
    return ImageFolder(SAMPLE / "day")


@pytest.fixture(scope="session")
def dusk():
    return ImageFolder(SAMPLE / "dusk")


@pytest.fixture(scope="session")
def day_views(day, lookout):
    return list(lookout.watch(day))


@pytest.fixture(scope="session")
def dusk_views(dusk, lookout):
    """Without their ground truth."""
    return list(lookout.watch(replace(frame, true_pose=None) for frame in dusk))


@pytest.fixture(scope="session")
def day_map(day_views):
    return build_map("day", day_views)


@pytest.fixture(scope="session")
def map_file(day_map, tmp_path_factory):
    path = tmp_path_factory.mktemp("map") / "day.map"
    save_map(day_map, path)
    return path
