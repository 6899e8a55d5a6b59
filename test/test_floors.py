"""Maps of several floors, return drives, and the files that hold them."""

import math
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import changed, excerpt, placewise, read_csv, succeed, track
from ros_harness import Robot
from safetensors import safe_open

from placewise.sightings import Lookout
from placewise_core.geometry import Pose
from placewise_core.recordings.trajectory import read_trajectory, write_trajectory
from sbow_localizer.maps.blobs import Blobs
from sbow_localizer.maps.building import build_map
from sbow_localizer.maps.keyframes import Floor
from sbow_localizer.maps.map_file import load_map, save_map
from sbow_localizer.maps.merging import Addition
from sbow_localizer.tracking.localizer import Localizer

SAVED = Path(__file__).parent / "maps"
SCHEMA = Path(__file__).parent.parent / "docs" / "map-format.md"


@pytest.fixture(scope="module")
def site(day, tmp_path_factory):
    """A metric floor, and a floor without poses."""
    folder = tmp_path_factory.mktemp("site")
    succeed(
        "map",
        "build",
        excerpt(day, range(15, 45), folder / "monday"),
        "--floor",
        "=ground",
        "-o",
        folder / "site.map",
    )
    succeed(
        "map",
        "add",
        folder / "site.map",
        excerpt(day, range(130, 160), folder / "tuesday", False),
        "--floor",
        "Küche",
    )
    return folder / "site.map"


def test_each_frame_names_its_floor(site, dusk, tmp_path):
    summary = succeed("map", "info", site, "--plot", tmp_path / "site.png")
    assert "60 keyframes on 2 floors" in summary
    assert "floor: Küche, route map of 30 keyframes" in summary
    assert "recording: monday, 30 keyframes" in summary
    drive = excerpt(dusk, [*range(20, 30), *range(135, 145)], tmp_path / "drive", poses=False)
    succeed("locate", site, drive, "--csv", tmp_path / "table.csv", "--report", tmp_path / "run.html")
    rows = read_csv(tmp_path / "table.csv")
    assert [(rows[n]["floor"], rows[n]["reason"]) for n in (9, 19)] == [
        ("'=ground", "matched"),
        ("Küche", "matched"),
    ]


def test_the_status_names_the_floor_and_its_frame(network, site, day):
    network.start("sbow_localizer", map=site)
    robot = Robot(network)
    statuses = [
        robot.drive(replace(day[n], odometry=None) for n in range(first, first + 5))[-1]
        for first in (20, 140)
    ]
    assert [(s.state, s.floor, s.map_frame) for s in statuses] == [
        ("localized", "=ground", "map"),
        ("localized", "Küche", "route"),
    ]


def test_a_few_views_that_resemble_another_floor_do_not_move_the_robot_there(day_views, dusk_views):
    ground, second = (changed(day_views[n : n + 40], true_pose=None) for n in (40, 130))
    added = Addition(build_map("ground", ground), "second", second, floor=Floor("2", False), searches=False)
    localizer = Localizer(added.unaligned())
    assert track(localizer, dusk_views[48:56])[-1].summary.localized
    fixes = track(localizer, dusk_views[135:147])
    assert not any(fix.summary.localized for fix in fixes[:4])
    assert fixes[-1].summary.localized
    assert localizer.keyframes.floor(fixes[-1].keyframe).name == "2"


def test_a_drive_goes_to_the_floor_where_it_is_found_or_to_none(site, dusk, tmp_path):
    drive = excerpt(dusk, range(20, 40), tmp_path / "evening")
    assert "added 20 keyframes to floor =ground" in succeed(
        "map", "add", site, drive, "-o", tmp_path / "new.map"
    )
    for options, cause in ((["--floor", "Küche"], "cannot share a floor"), (["--no-align"], "needs --floor")):
        assert cause in placewise("map", "add", site, drive, "-o", tmp_path / "new.map", *options).stderr


@pytest.mark.parametrize("has_poses", [True, False])
def test_a_floor_that_looks_alike_is_never_merged_without_a_word(day, tmp_path, has_poses):
    first, second = (excerpt(day, range(15, 45), tmp_path / name, has_poses) for name in ("first", "second"))
    for path in second.glob("*.jpg"):
        cv2.imwrite(str(path), cv2.rectangle(cv2.imread(str(path)), (220, 60), (300, 120), (40, 40, 200), -1))
    result = placewise("map", "build", first, second, "-o", tmp_path / "site.map")
    assert "--floor" in result.stdout + result.stderr
    succeed("map", "build", first, "-o", tmp_path / "site.map")
    succeed("map", "add", tmp_path / "site.map", second, "--floor", "2")
    assert np.bincount(load_map(tmp_path / "site.map").keyframes.floor_ids).tolist() == [30, 30]


def test_a_return_drive_with_poses_in_the_maps_frame_is_added(day, tmp_path):
    """Another street stands for the view backwards."""
    succeed("map", "build", excerpt(day, range(10, 40), tmp_path / "out"), "-o", tmp_path / "site.map")
    back = excerpt(day, range(112, 142), tmp_path / "back")
    poses = [pose.after(Pose(0, 0, math.pi)) for pose in day.poses[39:9:-1]]
    write_trajectory(back / "poses.txt", day.stamps[112:142], poses)
    (back / "odometry.txt").unlink()
    assert "added 30 keyframes" in succeed("map", "add", tmp_path / "site.map", back)
    np.testing.assert_allclose(
        load_map(tmp_path / "site.map").keyframes.poses[30:, :2], np.array(poses)[:, :2], atol=1e-3
    )


def test_locate_writes_only_localized_poses_as_tum_and_reports_failures_first(map_file, dusk, tmp_path):
    drive, outputs = (
        excerpt(dusk, range(20, 32), tmp_path / "drive"),
        [tmp_path / name for name in ("t.csv", "t.txt", "t.html")],
    )
    (drive / "odometry.txt").unlink()
    cv2.imwrite(str(drive / "028.jpg"), np.zeros((240, 320), np.uint8))
    for _ in range(2):  # its own outputs may be replaced
        succeed("locate", map_file, drive, "--csv", outputs[0], "--tum", outputs[1], "--report", outputs[2])
    rows, written = (
        [row for row in read_csv(outputs[0]) if row["state"] == "localized"],
        read_trajectory(outputs[1]),
    )
    assert 8 < len(rows) < 12
    assert written.stamps.tolist() == pytest.approx([float(row["stamp"]) for row in rows])
    np.testing.assert_allclose(
        written.of_base(None), [[float(r[n]) for n in ("x", "y", "yaw")] for r in rows], atol=1e-3
    )
    page = outputs[2].read_text()
    assert page.index("028.jpg") < page.index("searching: blank") < page.index("localized: matched")
    truth = excerpt(dusk, [1], tmp_path / "other") / "poses.txt"
    assert "not a Placewise trajectory" in placewise("locate", map_file, drive, "--tum", truth).stderr


@pytest.mark.parametrize("has_pictures", [True, False])
@pytest.mark.parametrize("preset", ["default", "fast"])
def test_a_map_of_format_1_localizes_and_can_be_saved_anew(dusk, tmp_path, preset, has_pictures):
    old = load_map(SAVED / f"format-1-{preset}.map")
    if not has_pictures:
        old = replace(old, keyframes=replace(old.keyframes, pictures=Blobs.empty(len(old.keyframes))))
    save_map(old, tmp_path / "new.map")
    views = changed(Lookout(preset=preset).watch(dusk[n] for n in range(26, 30)), true_pose=None)
    for opened in (old, load_map(tmp_path / "new.map")):
        fix = track(Localizer(opened), views)[-1]
        assert fix.summary.localized
        assert fix.pose.distance_to(dusk.poses[29]) < 0.15


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_the_schema_names_every_array_of_a_map(preset):
    with safe_open(SAVED / f"format-2-{preset}.map", "numpy") as file:
        names = {name.removesuffix(".starts").removesuffix(".content") for name in file.keys()}  # noqa: SIM118
    assert not [name for name in names if f"`{name}" not in SCHEMA.read_text()]
