"""`map build` checks a recording against itself. The bags here hold odometry and TF at 10 Hz."""

import math

import numpy as np
import pytest
from helpers import excerpt, placewise, succeed

from placewise_core import serializing
from placewise_core.cameras import UNDER_THE_CAMERA, lifted
from placewise_core.geometry import ORIGIN, Pose
from placewise_core.recordings import open_recording
from placewise_core.recordings.bag_writer import write_bag
from placewise_core.recordings.stream import Message
from placewise_core.serializing import CAMERA_FRAME, from_seconds
from sbow_localizer.maps.map_file import load_map

FRAMES = range(20, 60)  # a straight, then a bend
START = 1_700_000_000
FAR = Pose(-14, 3, 0.4)


def same(index, pose):
    return pose


def record(path, day, frames=FRAMES, pose=same, odometry=same, source="tf", lead=0.0, delay=0.0, pan=None):
    """`pose` and `odometry` may falsify those at any fractional frame. The camera's clock is `lead` ahead."""
    head = {("head" if pan else "base_link", CAMERA_FRAME): UNDER_THE_CAMERA.matrix(is_optical=True)}
    recorded = [Message(from_seconds(START), "tf_static", serializing.transforms(0, head))]
    for tick in range(5 * frames[0], 5 * frames[-1] + 1):
        index, share = tick // 5, tick % 5 / 5
        time = from_seconds(START + tick / 10)
        placed = pose(tick / 5, day.poses[index].towards(day.poses[index + 1], share))
        moved = odometry(tick / 5, day.odometry[index].towards(day.odometry[index + 1], share))
        links = {("odom", "base_link"): lifted(moved)}
        if placed and source == "tf":
            links["map", "odom"] = lifted(placed.after(moved.inverse()))
        elif placed and source and tick % 20 == 0:
            recorded.append(Message(time, source, serializing.map_pose(time, placed)))
        if pan:
            links["base_link", "head"] = lifted(Pose(0, 0, pan(tick / 5)))
        recorded.append(Message(time, "tf", serializing.transforms(time, links)))
        recorded.append(Message(time, "odom", serializing.odometry(time, moved, "base_link")))
        if not share:
            arrival, stamp = time + from_seconds(delay), time + from_seconds(lead)
            recorded.append(
                Message(arrival, "camera_info", serializing.camera_info(stamp, day.optics.camera))
            )
            recorded.append(
                Message(arrival, "image/compressed", serializing.jpeg(stamp, day.images[index].read_bytes()))
            )
    write_bag(path, sorted(recorded, key=lambda message: message.time))
    return path


def build(recording, day, *options, frames=FRAMES):
    """The messages, and each keyframe's distance from where it should be."""
    result = placewise("map", "build", recording, "-o", path := recording.with_name("site.map"), *options)
    if result.returncode:
        return result.stderr, None
    keyframes = load_map(path).keyframes
    truths = [day.poses[frames[int(name)]] for name in keyframes.names]
    return result.stderr, np.array([truth.distance_to(keyframes.pose(n)) for n, truth in enumerate(truths)])


def test_a_sound_bag_is_mapped_without_a_word(day, tmp_path):
    said, errors = build(record(tmp_path / "bag", day), day)
    assert (said, errors.max() < 0.001) == ("", True)


@pytest.mark.parametrize(
    ("is_wrong", "offset", "source"),
    [
        (lambda index: index < 29.5, FAR, "tf"),
        (lambda index: index < 29.5, FAR, "amcl_pose"),
        (lambda index: index < 42, Pose(1.5, 0, 0), "tf"),
        (lambda index: 35 < index < 39, FAR, "tf"),
    ],
    ids=["late start", "late amcl_pose", "slip along a corridor", "excursion"],
)
def test_poses_before_a_jump_are_corrected_or_left_out(day, tmp_path, is_wrong, offset, source):
    bag = record(
        tmp_path / "bag", day, pose=lambda n, p: offset.after(p) if is_wrong(n) else p, source=source
    )
    said, errors = build(bag, day)
    assert "jumps by" in said
    assert errors.max() < 0.2
    assert len(errors) > 0.7 * len(FRAMES)


def test_images_from_before_the_first_pose_are_named(day, tmp_path):
    said, errors = build(record(tmp_path / "bag", day, pose=lambda n, p: p if n > 30 else None), day)
    assert "which are left out" in said
    assert errors.max() < 0.1


def test_an_odometry_that_restarts_does_not_move_the_poses(day, tmp_path):
    said, errors = build(
        record(tmp_path / "bag", day, odometry=lambda n, p: FAR.after(p) if n < 35 else p), day
    )
    assert "/odom jumps" in said
    assert (errors.max() < 0.001, len(errors) > 35) == (True, True)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"pose": lambda _, p: Pose(100 * p.x, 100 * p.y, p.yaw)}, "'base_link' and /odom disagree in scale"),
        ({"odometry": lambda _, p: Pose(p.x / 2, p.y / 2, p.yaw)}, "disagree in scale"),
        ({"odometry": lambda *_: ORIGIN}, "disagree in scale"),
        ({"pose": lambda _, p: Pose(p.x, -p.y, -p.yaw)}, "turn opposite ways"),
        ({"pose": lambda _, p: p._replace(yaw=p.yaw + math.pi / 2)}, "directions 90 degrees apart"),
        ({"pose": lambda n, p: FAR.after(p) if n > 56 else p}, "nothing shows which side is right"),
        ({"odometry": lambda n, p: FAR.after(p) if n > 40 else p, "source": None}, "no odometry bridges it"),
    ],
    ids=["centimetres", "wheels", "dead encoder", "mirrored", "sideways", "lost at the end", "only odometry"],
)
def test_what_cannot_be_put_right_is_refused_by_its_cause(day, tmp_path, fault, cause):
    said, errors = build(record(tmp_path / "bag", day, **fault), day)
    assert (cause in said, errors) == (True, None)


def test_poses_can_be_trusted_over_a_faulty_odometry(day, tmp_path):
    bag = record(tmp_path / "bag", day, odometry=lambda *_: ORIGIN)
    assert build(bag, day, "--odom-topic", "none")[1].max() < 0.001


@pytest.mark.parametrize(("lead", "delay"), [(-5, 0), (3600, 0), (0, 3)])
def test_a_cameras_clock_is_corrected_and_its_delay_is_not(day, tmp_path, lead, delay):
    said, errors = build(record(tmp_path / "bag", day, lead=lead, delay=delay), day)
    assert (f"stamped {lead:+.2f} s from /odom" in said) == bool(lead)
    assert errors.max() < 0.01


def test_a_clock_that_the_pictures_cannot_confirm_is_left_to_the_user(day, tmp_path):
    bag = record(tmp_path / "bag", day, straight := range(15, 30), lead=-2)
    assert "--clock-offset -2.00" in build(bag, day)[0]
    assert build(bag, day, "--clock-offset", -2, frames=straight)[1].max() < 0.01


def test_a_camera_on_a_moving_joint_has_its_mount_at_each_stamp(day, map_file, tmp_path):
    def pan(index):
        return 0.7 * math.sin(index)

    def base(index, pose):
        return pose.after(Pose(0, 0, -pan(index)))

    bag = record(tmp_path / "bag", day, range(20, 32), base, base, pan=pan)
    succeed("bag", "convert", bag, "-o", tmp_path / "copy")
    for path in (bag, tmp_path / "copy"):
        assert [frame.mount.yaw for frame in open_recording(path)] == pytest.approx(
            [*map(pan, range(20, 32))], abs=1e-4
        )
    summary = succeed("locate", map_file, bag, "--csv", tmp_path / "t.csv", "--tolerance", 0.1)
    assert "recall: 100.0%" in summary


def test_a_drive_with_only_odometry_is_not_added_on_trust(day, tmp_path):
    succeed("map", "build", excerpt(day, range(20, 30), tmp_path / "first"), "-o", tmp_path / "site.map")
    bag = record(tmp_path / "bag", day, source=None)
    for arguments in (
        ["add", tmp_path / "site.map"],
        ["build", "-o", tmp_path / "new.map", tmp_path / "first"],
    ):
        assert "has only odometry" in placewise("map", *arguments, bag, "--no-align").stderr
    assert load_map(tmp_path / "site.map").keyframes.recordings == ["first"]
