"""Reading bags, converting to them, and COLD."""

import math
import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from cameras import WIDE, seen_by
from helpers import excerpt, placewise, read_csv, succeed
from rosbags.highlevel import AnyReader
from rosbags.interfaces import QosDurability

from placewise_core import serializing
from placewise_core.cameras import Mount, lifted
from placewise_core.errors import FileError
from placewise_core.geometry import Pose
from placewise_core.recordings import Choices, open_recording
from placewise_core.recordings.bag_writer import write_bag
from placewise_core.recordings.cold import LABELS, NAME, ODOMETRY
from placewise_core.recordings.stream import Message
from placewise_core.serializing import Serialized

FORMATS = Path(os.environ.get("PLACEWISE_FORMATS", ""))
needs_formats = pytest.mark.skipif(not FORMATS.name, reason="PLACEWISE_FORMATS is not set")
MOUNT = Mount(0.4, -0.1, 0.5, 0, 0.06, 0.5)
SECOND = 10**9


def recorded(frames, truth="tf", prefix=""):
    """As a robot under Nav2 records it: TF through a chain of fixed frames, and AMCL's pose now and then."""
    base, odom = f"{prefix}base_link", f"{prefix}odom"
    links = {(base, "mast"): lifted(Pose(1, 0, 0))}
    links["mast", "camera_optical_frame"] = np.linalg.inv(links[base, "mast"]) @ MOUNT.matrix(True)
    yield Message(SECOND, "tf_static", serializing.transforms(0, links))
    for number, frame in enumerate(frames):
        time = serializing.from_seconds(frame.stamp)
        if truth == "tf":
            origin = frame.true_pose.after(frame.odometry.inverse())
            moving = {("map", odom): lifted(origin), (odom, base): lifted(frame.odometry)}
            yield Message(time, "tf", serializing.transforms(time, moving))
        elif truth and number % 4 == 0:
            yield Message(time, truth, serializing.map_pose(time, frame.true_pose))
        yield Message(time, "wheels/odom", serializing.odometry(time, frame.odometry, base))
        yield Message(time, "oak/camera_info", serializing.camera_info(time, frame.camera))
        yield Message(time, "oak/depth/image_raw", serializing.image(time, frame.image[:2, :2]))
        yield Message(time, "oak/image_raw", serializing.image(time, frame.image))


@pytest.fixture(scope="module")
def frames(day):
    return [seen_by(day[index], WIDE, MOUNT) for index in range(20, 45)]


@pytest.mark.parametrize(
    ("storage", "truth", "choice", "prefix"),
    [
        ("mcap", "tf", None, ""),
        ("sqlite3", "tf", "tf", "robot1/"),
        ("mcap", "amcl_pose", None, ""),
        ("mcap", "mocap", "/mocap", ""),
    ],
)
def test_a_bag_gives_the_camera_its_mount_the_odometry_and_poses(
    frames, tmp_path, storage, truth, choice, prefix
):
    write_bag(tmp_path / "bag", recorded(frames, truth, prefix), storage)
    bag = open_recording(tmp_path / "bag", Choices(poses=choice))
    assert (bag.has_poses, bag.is_anchored, bag.optics.camera) == (True, True, WIDE)
    assert bag.optics.mount == pytest.approx(MOUNT, abs=1e-5)
    for read, frame in zip(bag, frames, strict=True):
        assert (read.image == frame.image).all()
        assert read.odometry == pytest.approx(frame.odometry, abs=1e-4)
        assert read.true_pose == pytest.approx(frame.true_pose, abs=0.02)


def test_odometry_serves_as_poses_only_for_a_map_and_with_a_warning(frames, tmp_path, caplog):
    write_bag(tmp_path / "bag", recorded(frames[:3], truth=None))
    assert not open_recording(tmp_path / "bag").has_poses
    assert not open_recording(tmp_path / "bag", Choices(poses="none", is_for_map=True)).has_poses
    assert open_recording(tmp_path / "bag", Choices(poses="wheels/odom")).is_anchored
    assert not caplog.text
    bag = open_recording(tmp_path / "bag", Choices(is_for_map=True))
    assert (bag.has_poses, bag.is_anchored, "follows the odometry" in caplog.text) == (True, False, True)
    for choices, cause in (
        (Choices(poses="tf"), "does not join `map`"),
        (Choices(poses="gps"), "it has: /wheels"),
    ):
        with pytest.raises(FileError, match=cause):
            open_recording(tmp_path / "bag", choices)


def test_a_map_from_a_bag_is_for_the_base_whichever_robot_asks(frames, dusk, day, tmp_path):
    write_bag(tmp_path / "bag", recorded(frames))
    succeed("map", "build", tmp_path / "bag", "-o", tmp_path / "site.map")
    bare = (m for m in recorded(frames) if m.topic not in ("tf_static", "oak/camera_info"))
    write_bag(tmp_path / "bare", bare)
    succeed(
        "map",
        "add",
        tmp_path / "site.map",
        excerpt(day, range(25, 55), tmp_path / "more"),
        "-o",
        tmp_path / "more.map",
    )
    for name, query, truth in (
        ("site.map", tmp_path / "bare", frames[-1].true_pose),
        ("site.map", excerpt(dusk, range(22, 36), tmp_path / "other"), dusk.poses[35]),
        ("more.map", excerpt(day, range(48, 52), tmp_path / "further"), day.poses[51]),
    ):
        assert "wrong fixes: 0" in succeed("locate", tmp_path / name, query, "--csv", tmp_path / "t.csv")
        row = read_csv(tmp_path / "t.csv")[-1]
        assert row["state"] == "localized"
        assert [float(row[axis]) for axis in ("x", "y", "yaw")] == pytest.approx(truth, abs=0.2)


def test_damaged_images_are_skipped_and_two_cameras_need_a_choice(day, tmp_path, caplog):
    pictures = [
        ("left", day[0].image),
        ("left", day[0].image[:0]),
        ("left", day[2].image),
        ("right", day[3].image),
    ]
    write_bag(
        tmp_path / "bag", (Message(n + 1, t, serializing.image(0, p)) for n, (t, p) in enumerate(pictures))
    )
    with pytest.raises(FileError, match="--image-topic, from: /left, /right"):
        open_recording(tmp_path / "bag")
    assert [frame.name for frame in open_recording(tmp_path / "bag", Choices("left"))] == ["0", "2"]
    assert "skipped 1 of 3 images" in caplog.text


def test_a_bag_opens_as_a_file_in_upper_case_or_without_its_metadata(frames, tmp_path):
    write_bag(tmp_path / "drive", recorded(frames[:2]), "sqlite3")
    shutil.copy(tmp_path / "drive" / "drive.db3", tmp_path / "COPY.DB3")
    (tmp_path / "drive" / "metadata.yaml").unlink()
    assert [len(list(open_recording(tmp_path / name))) for name in ("drive", "COPY.DB3")] == [2, 2]


def test_a_bag_whose_clock_jumps_back_is_not_mapped(frames, tmp_path):
    laps = (m._replace(time=n) for n, m in enumerate(recorded(frames[:8] * 2)))
    write_bag(tmp_path / "bag", laps)
    with pytest.raises(FileError, match="clock jumps back at image 8"):
        list(open_recording(tmp_path / "bag"))


@pytest.mark.parametrize("options", [[], ["--jpeg", "--storage", "sqlite3"]])
def test_converting_a_bag_keeps_what_the_nodes_use(frames, tmp_path, options):
    write_bag(tmp_path / "bag", recorded(frames[:5], "amcl_pose"))
    succeed("bag", "convert", tmp_path / "bag", "-o", tmp_path / "new", *options)
    for new, old in zip(open_recording(tmp_path / "new"), open_recording(tmp_path / "bag"), strict=True):
        assert replace(new, image=None) == replace(old, image=None)
        assert np.abs(new.image.astype(int) - old.image).mean() < 2
    assert "exists already" in placewise("bag", "convert", tmp_path / "bag", "-o", tmp_path / "new").stderr


def cold_sequence(recording, indices, folder, fields=(8, 9)):
    for part in ("std_cam", LABELS.parent, ODOMETRY.parent):
        (folder / part).mkdir(parents=True)
    labels, rows = [], np.zeros((len(indices), 14))
    for row, index in zip(rows, indices, strict=True):
        stamp, (x, y, yaw) = 1152886489 + recording.stamps[index], recording.poses[index]
        name = f"t{stamp:.6f}" + f"_x{x:g}_y{y:g}_a{yaw:g}" * (index != indices[1]) + ".jpeg"
        shutil.copy(recording.images[index], folder / "std_cam" / name)
        labels.append(f"{name} {'CR-A' if index % 2 else 'PA'}\n")
        row[[3, 4, *fields, 11]] = (
            *divmod(round(stamp * 1e6), 10**6),
            *Pose(1, 2, 0.7).after(recording.odometry[index]),
        )
    (folder / LABELS).write_text("".join(labels))
    np.savetxt(folder / ODOMETRY, rows, "%.6f")
    return folder


@pytest.mark.parametrize("fields", [(8, 9), (7, 8), (9, 8)])
def test_colds_odometry_is_used_only_where_the_poses_confirm_it(day, tmp_path, caplog, fields):
    first, unplaced, *_, last = open_recording(cold_sequence(day, range(20, 45), tmp_path / "seq", fields))
    assert (first.true_room, unplaced.true_room, unplaced.true_pose) == ("printer_area", "corridor", None)
    assert last.true_pose == pytest.approx(day.poses[44], abs=1e-3)
    if fields == (9, 8):
        assert (last.odometry, "do not confirm" in caplog.text) == (None, True)
    else:
        assert first.odometry.motion_to(last.odometry) == pytest.approx(
            day.odometry[20].motion_to(day.odometry[44]), abs=1e-3
        )


def test_cold_replay_scores_rooms_and_poses_before_and_after_conversion(day, dusk, tmp_path):
    succeed(
        "map", "build", cold_sequence(day, range(20, 45), tmp_path / "cloudy"), "-o", tmp_path / "lab.map"
    )
    succeed("bag", "convert", cold_sequence(dusk, range(22, 36), tmp_path / "night"), "-o", tmp_path / "bag")
    direct, converted = (
        succeed("replay", tmp_path / "lab.map", tmp_path / name, "--csv", tmp_path / "t.csv")
        for name in ("night", "bag")
    )
    for summary in (direct, converted):
        assert "recall: 100.0%" in summary
        assert "rooms: 0.0% as a mean over classes (corridor 0%)" in summary  # the sample is a street
        assert "printer_area (7)" in summary
    with AnyReader([tmp_path / "bag"]) as reader:
        offers = {c.topic: c.ext.offered_qos_profiles for c in reader.connections}
    assert {"/camera/image_raw", "/camera/camera_info", "/odom", "/tf", "/ground_truth/pose"} < set(offers)
    assert offers["/tf_static"][0].durability == QosDurability.TRANSIENT_LOCAL


@needs_formats
def test_real_cold_names_are_all_understood():
    names = [name for path in FORMATS.glob(f"cold/*/*/{LABELS}") for name in path.read_text().split()[::2]]
    assert len(names) > 10_000
    assert all(NAME.fullmatch(Path(name).stem)[4] for name in names)


@needs_formats
def test_a_real_ros_1_bag_converts_with_its_lens(tmp_path):
    succeed("bag", "convert", FORMATS / "bags" / "aruco_images.bag", "-o", tmp_path / "bag")
    ((old,), (new,)) = (
        list(open_recording(path)) for path in (FORMATS / "bags" / "aruco_images.bag", tmp_path / "bag")
    )
    assert (old.width, old.camera.distortion[0]) == pytest.approx((1280, 0.157), abs=1e-3)
    assert (new.camera, new.stamp, new.image.tobytes()) == (old.camera, old.stamp, old.image.tobytes())


@needs_formats
def test_a_real_turtlebots_tf_agrees_with_its_amcl(day, tmp_path):
    with AnyReader([FORMATS / "bags" / "nav2_turtlebot.mcap"]) as reader:
        real = [
            Message(time, c.topic[1:], Serialized(c.msgtype, bytes(data)))
            for c, time, data in reader.messages()
        ]
    camera = "oakd_rgb_camera_optical_frame"
    pictures = [
        Message(
            real[-1].time,
            "image/compressed",
            serializing.jpeg(s * SECOND, day.images[0].read_bytes(), camera),
        )
        for s in range(932, 1024)
    ]
    write_bag(tmp_path / "bag", real + pictures)
    by_tf, by_amcl = (
        list(open_recording(tmp_path / "bag", Choices(poses=source))) for source in (None, "amcl_pose")
    )
    assert by_tf[0].mount[3:] == pytest.approx((0, 0, 0), abs=1e-3)
    assert by_tf[0].mount.z == pytest.approx(0.24, abs=0.01)
    errors = [
        (a.true_pose.distance_to(b.true_pose), a.true_pose.angle_to(b.true_pose))
        for a, b in zip(by_tf, by_amcl, strict=True)
    ]
    assert (np.median(errors, axis=0) < [0.05, math.radians(1)]).all()


@needs_formats
@pytest.mark.parametrize("name", ["husky_odometry.bag", "nav2_turtlebot.mcap", "tf_example"])
def test_real_bags_without_a_camera_say_what_they_hold(name):
    with pytest.raises(FileError, match="holds no images, only /"):
        open_recording(FORMATS / "bags" / name)
