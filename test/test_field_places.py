"""Pictures, odometry and calibrations that mislead a localizer."""

import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from geometry_msgs.msg import PoseWithCovarianceStamped
from helpers import changed, excerpt, placewise, read_csv, track
from ros_harness import Robot
from tf2_msgs.msg import TFMessage

from placewise_core.cameras import Camera, Mount
from placewise_core.geometry import Pose
from placewise_core.recordings.calibration import write_ros_calibration
from placewise_core.ros import topics
from sbow_localizer.maps.building import build_map
from sbow_localizer.maps.map_file import save_map
from sbow_localizer.tracking.localizer import Localizer


def claimed_errors(fixes, truths):
    return [
        fix.pose.distance_to(truth) for fix, truth in zip(fixes, truths, strict=True) if fix.summary.localized
    ]


def bare_wall(frame):
    shading = np.linspace(150, 175, frame.width)[None, :, None] + np.random.default_rng(0).normal(
        0, 1.5, frame.image.shape
    )
    return replace(frame, image=shading.astype(np.uint8))


def leaning(frame, pitch, roll):
    """The camera turns about its own centre, as on legs or in a hand. Only a map is told how."""
    level, leant = (Mount(0, 0, 0, *tilt, 0) for tilt in ((0, 0), (roll, pitch)))
    matrix = np.reshape(frame.camera.matrix(), (3, 3))
    warp = matrix @ (np.linalg.inv(leant.matrix(True)) @ level.matrix(True))[:3, :3] @ np.linalg.inv(matrix)
    return replace(frame, image=cv2.warpPerspective(frame.image, warp, (320, 240)), true_mount=leant)


@pytest.fixture(scope="module")
def twin_map(day_views):
    """The first stretch has a copy 50 m away."""
    twins = [
        (replace(f, true_pose=f.true_pose._replace(y=f.true_pose.y + 50)), *rest)
        for f, *rest in day_views[30:60]
    ]
    return build_map("twins", day_views[:60] + twins)


@pytest.mark.parametrize("is_metric", [True, False])
def test_a_frozen_picture_ends_the_fix_at_once(day_map, day_views, dusk_views, is_metric):
    localizer = Localizer(
        day_map if is_metric else build_map("route", changed(day_views[:80], true_pose=None))
    )
    assert track(localizer, dusk_views[35:50])[-1].summary.localized
    frozen = [
        changed(dusk_views[49:50], odometry=f.odometry, stamp=f.stamp)[0] for f, _, _ in dusk_views[50:60]
    ]
    assert {(fix.state, fix.summary.reason) for fix in track(localizer, frozen)} == {("searching", "frozen")}
    assert track(localizer, dusk_views[60:67])[-1].summary.localized


def test_what_travels_with_the_camera_is_no_evidence(day, dusk, lookout):
    load = cv2.resize(
        np.random.default_rng(0).integers(0, 256, (9, 24, 3), np.uint8), (320, 120), None, 0, 0, 0
    )

    def loaded(recording, numbers):
        frames = (recording[n] for n in numbers)
        return lookout.watch(replace(f, image=np.vstack([f.image[:120], load])) for f in frames)

    localizer = Localizer(build_map("day", loaded(day, range(60))))
    assert not claimed_errors(track(localizer, loaded(dusk, range(120, 150))), dusk.poses[120:150])
    errors = claimed_errors(track(localizer, loaded(dusk, range(15, 40))), dusk.poses[15:40])
    assert len(errors) > 15
    assert max(errors) < 0.5


def test_a_bare_wall_is_no_evidence_either_way(day_views, dusk_views, dusk, lookout):
    wall = lookout.see(bare_wall(dusk_views[55][0]))
    route = changed([*day_views[:80], wall], true_pose=None)
    before, at_wall, after = track(
        Localizer(build_map("route", route)),
        changed([*dusk_views[45:55], wall, dusk_views[56]], odometry=None),
    )[-3:]
    assert (at_wall.state, at_wall.summary.reason) == ("searching", "blank")
    assert abs(at_wall.keyframe - before.keyframe) <= 2
    assert before.summary.localized
    assert after.summary.localized


def test_odometry_bridges_bare_walls_until_it_is_too_unsure(day_map, dusk_views, dusk, lookout):
    walls = [lookout.see(bare_wall(frame)) for frame, _, _ in dusk_views[30:50]]
    fixes = track(Localizer(day_map), dusk_views[15:30] + walls + dusk_views[50:53])[15:]
    bridged = [fix for fix in fixes if fix.summary.reason == "odometry"]
    assert bridged == fixes[: len(bridged)]
    assert 4 < len(bridged) < len(walls)
    assert all(fix.summary.localized and fix.may_steer and not fix.summary.verified for fix in bridged)
    assert max(fix.estimate.deviation for fix in bridged) <= 0.15
    assert max(claimed_errors(fixes, dusk.poses[30:53])) < 0.3
    assert (fixes[len(bridged)].summary.reason, fixes[-1].summary.reason) == ("drifted", "matched")


def test_a_view_that_contradicts_the_odometry_ends_the_fix_at_once(day_map, day_views, day):
    localizer = Localizer(day_map)
    assert track(localizer, day_views[20:30])[-1].summary.localized
    (fix,) = track(localizer, changed(day_views[32:33], odometry=day.odometry[30]))
    assert (fix.state, fix.summary.reason) == ("searching", "contradicted")


def test_jitter_of_a_parked_robots_odometry_adds_no_confidence(day_map, dusk_views, dusk, lookout):
    random, localizer = np.random.default_rng(0), Localizer(day_map)
    for number in range(0, 180, 30):
        localizer.reset()
        frame = replace(dusk_views[number][0], image=cv2.GaussianBlur(dusk[number].image, (0, 0), 3))
        _, *seen = lookout.see(frame)
        jittered = (frame.odometry.after(Pose(*random.normal(0, 0.002, 3))) for _ in range(25))
        fixes = [localizer.update(replace(frame, odometry=odometry), *seen) for odometry in jittered]
        assert fixes[-1].summary.confidence < fixes[0].summary.confidence + 0.06
        assert len({(fix.state, fix.summary.verified) for fix in fixes}) == 1


def test_a_calibration_for_the_unbinned_sensor_gives_right_poses(day_map, dusk_views, dusk):
    mislabelled = dusk.optics.camera._replace(width=640, height=480)
    errors = claimed_errors(
        track(Localizer(day_map), changed(dusk_views[20:35], camera=mislabelled)), dusk.poses[20:35]
    )
    assert len(errors) > 10
    assert max(errors) < 0.15


@pytest.mark.parametrize(
    "says", [None, Camera(320, 240, 200, 200, 160, 120)], ids=["nothing", "a wrong focal length"]
)
def test_another_camera_gives_right_poses_or_a_warning_about_the_calibration(map_file, dusk, tmp_path, says):
    drive = excerpt(dusk, range(20, 45), tmp_path / "drive")
    for path in drive.glob("*.jpg"):
        cv2.imwrite(str(path), cv2.resize(cv2.imread(str(path))[30:210, 40:280], (320, 240)))
    write_ros_calibration(drive / "camera.yaml", says) if says else (drive / "camera.yaml").unlink()
    result = placewise("locate", map_file, drive, "--csv", tmp_path / "table.csv")
    rows = read_csv(tmp_path / "table.csv")
    for row, truth in zip(rows, dusk.poses[20:45], strict=True):
        assert row["state"] == "searching" or math.dist((float(row["x"]), float(row["y"])), truth[:2]) < 0.5
    assert "calibration does not fit" in result.stderr
    assert rows[-1]["reason"] == "calibration"


def test_a_camera_that_leans_anew_in_each_frame_gives_the_pose_of_the_base(day, dusk, lookout):
    random = np.random.default_rng(0)
    mapped, driven = (
        lookout.watch([leaning(recording[n], *random.uniform(-0.12, 0.12, 2)) for n in numbers])
        for recording, numbers in ((day, range(15, 50)), (dusk, range(20, 40)))
    )
    fixes = track(Localizer(build_map("day", mapped)), changed(driven, true_pose=None, true_mount=None))
    errors = claimed_errors(fixes, dusk.poses[20:40])
    assert len(errors) > 16
    assert np.median(errors) < 0.08
    assert (
        max(fix.pose.angle_to(truth) for fix, truth in zip(fixes[3:], dusk.poses[23:40], strict=True)) < 0.02
    )


def test_a_fix_that_odometry_carries_is_not_moved_to_a_twin(twin_map, dusk_views, dusk):
    errors = claimed_errors(track(Localizer(twin_map), dusk_views[10:50]), dusk.poses[10:50])
    assert len(errors) > 35
    assert max(errors) < 0.5


def test_a_robot_that_drives_off_the_map_is_not_placed_on_a_copy_of_where_it_is(day_views, dusk_views, dusk):
    copy = [
        (replace(f, true_pose=f.true_pose._replace(y=f.true_pose.y + 50)), *rest)
        for f, *rest in day_views[38:70]
    ]
    fixes = track(Localizer(build_map("site", day_views[:30] + copy)), dusk_views[10:62])
    errors = claimed_errors(fixes, dusk.poses[10:62])
    assert len(errors) > 15
    assert max(errors) < 0.5


def test_a_place_with_a_look_alike_steers_nothing_until_the_robot_has_driven_a_metre(
    network, day_views, day, tmp_path
):
    """Every other frame of the drive is mapped 50 m away, so each keyframe has a distant look-alike."""
    twins = [changed([day_views[n]], true_pose=day.poses[n]._replace(y=50))[0] for n in range(21, 45, 2)]
    save_map(build_map("site", day_views[20:45:2] + twins), tmp_path / "site.map")
    steered = [
        network.listen(PoseWithCovarianceStamped, topics.INITIAL_POSE),
        network.listen(TFMessage, "tf"),
    ]
    network.start("sbow_localizer", map=tmp_path / "site.map", publish_tf=True)
    robot = Robot(network)
    status = robot.drive([day[26]] * 8)[-1]
    assert (status.state, status.verified) == ("localized", False)
    assert not any(steered)
    assert robot.drive(day[n] for n in range(28, 42, 2))[-1].verified
    network.wait(lambda: all(steered))
