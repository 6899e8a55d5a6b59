"""Maps, devices and models as a robot's computer has them, on real topics."""

from pathlib import Path

import pytest
import torch
from helpers import excerpt, succeed
from ros_harness import PER_FRAME, Robot

from placewise.bench.padding import padded
from placewise_core.errors import PlacewiseError
from placewise_core.inference import devices
from placewise_core.inference.identity import WEIGHTS
from placewise_core.inference.weights import locate_weights
from placewise_core.presets import PRESETS
from placewise_core.ros import topics
from sbow_localizer.maps.map_file import load_map, save_map

SAVED = Path(__file__).parent / "maps"  # frames 28 to 32 of the sample's day, in each released format


def test_a_large_map_opens_beside_what_an_interrupted_save_left(network, day_map, day, tmp_path):
    save_map(padded(day_map, 8000, tmp_path), tmp_path / "large.map")
    (draft := tmp_path / ".large.map.placewise-draft" / "draft").mkdir(parents=True)
    (draft / "large.map").write_bytes(b"half of a newer map")
    network.start("sbow_localizer", map=tmp_path / "large.map")
    assert Robot(network).show(day[50])[0].keyframe_index == 50


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("preset", PRESETS)
def test_a_map_of_each_format_opens_whole_and_with_its_own_trunk(network, day, preset, version):
    path = SAVED / f"format-{version}-{preset}.map"
    keyframes = load_map(path).keyframes
    assert keyframes.poses.tolist() == [pytest.approx(pose, abs=1e-4) for pose in day.poses[28:33]]
    assert keyframes.pictures[4].startswith(b"\xff\xd8")
    network.start("placewise", "nodes", "--map", path)
    *_, status = Robot(network).show(day[30], tuple(PER_FRAME))
    assert status.keyframe in keyframes.names
    if preset != "paper":  # which matches only views with a pole
        assert (status.state, status.keyframe, status.deviation < 0.1) == ("localized", "030.jpg", True)


@pytest.mark.parametrize(("built", "used"), [("f32", "int8"), ("int8", "f32")])
def test_a_map_from_another_kind_of_processor_works(network, day, dusk, tmp_path, monkeypatch, built, used):
    monkeypatch.setenv("PLACEWISE_PRECISION", built)
    succeed("map", "build", excerpt(day, range(15, 45), tmp_path / "drive"), "-o", tmp_path / "site.map")
    monkeypatch.setenv("PLACEWISE_PRECISION", used)
    network.start("sbow_localizer", map=tmp_path / "site.map")
    status = Robot(network).drive(dusk[index] for index in range(20, 32))[-1]
    assert status.state == "localized"
    assert (status.x, status.y, status.yaw) == pytest.approx(dusk.poses[31], abs=0.2)


def test_an_absent_gpu_is_an_error_only_if_it_is_asked_for(network, map_file):
    assert network.start("sbow_localizer", map=map_file, device="cuda:99").wait(120) == 1
    assert "finds no such GPU; use auto or cpu" in network.log()


def test_without_a_network_the_trunk_comes_from_a_folder(network, map_file, day, tmp_path, monkeypatch):
    folder = locate_weights().parent
    for name in ("XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.delenv(WEIGHTS.folder_variable, raising=False)
    assert network.start("sbow_localizer", map=map_file).wait(120) == 1
    assert f"set {WEIGHTS.folder_variable} to a copy" in network.log()
    monkeypatch.setenv(WEIGHTS.folder_variable, str(folder))
    network.start("sbow_localizer", map=map_file)
    network.wait(lambda: network.probe.count_subscribers(topics.IMAGE))
    assert Robot(network).show(day[50])[0].state == "localized"
    assert "sbow_localizer]: preparing the network" in network.log()


def test_a_gpu_that_torch_lists_but_cannot_start_leaves_the_cpu(monkeypatch):
    if torch.cuda.is_available():
        pytest.skip("this GPU does start")
    monkeypatch.setattr(devices, "find_library", lambda _: "libcuda.so.1")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    assert devices.resolve_device("auto") == "cpu"
    with pytest.raises(PlacewiseError, match="the GPU cannot be started"):
        devices.resolve_device("cuda")
