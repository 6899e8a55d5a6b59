import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from helpers import excerpt

from placewise_core.geometry import wrap_angle
from placewise_core.recordings import open_recording
from sbow_localizer.maps.building import build_map
from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.tracking.belief import Belief
from sbow_localizer.tracking.layout import Layout
from sbow_localizer.tracking.localizer import Localizer


@pytest.fixture(scope="module")
def views(dusk, perception):
    """The dusk drive without its ground truth."""
    return [(replace(frame, true_pose=None), features) for frame, features in perception.stream(dusk)]


@pytest.fixture
def localizer(map_file):
    return Localizer(KeyframeMap.load(map_file))


@pytest.mark.parametrize("with_odometry", [True, False])
def test_the_dusk_drive_is_tracked_without_a_wrong_pose(localizer, views, dusk, with_odometry):
    fixes = [localizer.update(f if with_odometry else replace(f, odometry=None), x) for f, x in views]
    claimed = [
        (fix.pose, truth) for fix, truth in zip(fixes, dusk.poses, strict=True) if fix.summary.localized
    ]
    assert len(claimed) > 0.7 * len(views)
    assert max(pose.distance_to(truth) for pose, truth in claimed) < 1.5
    assert max(abs(wrap_angle(pose.yaw - truth.yaw)) for pose, truth in claimed) < math.radians(10)


def test_the_mapped_drive_is_localized_throughout(localizer, day, perception):
    for frame in map(day.__getitem__, range(40, 60)):
        fix = localizer.update(frame, perception(frame.image))
        assert fix.summary.localized
        assert fix.pose.distance_to(frame.true_pose) < 0.5


def test_the_inverted_file_alone_finds_most_places(day_map, views, dusk):
    words = (day_map.vocabulary.quantize(day_map.vocabulary.describe(x["local_features"])) for _, x in views)
    best = [day_map.pose(day_map.index.search(each).argmax()) for each in words]
    assert (
        np.mean([pose.distance_to(truth) < 1.5 for pose, truth in zip(best, dusk.poses, strict=True)]) > 0.8
    )


@pytest.mark.parametrize(("start", "end"), [(10, 18), (18, 10), (44, 56), (202, 3)])
def test_odometry_moves_the_belief_ahead_back_round_corners_and_over_the_seam(day_map, start, end):
    places = np.zeros(len(day_map))
    places[start] = 1
    belief = Belief(places, 1.0).moved(Layout(day_map), day_map.pose(start).motion_to(day_map.pose(end)))
    assert belief.places.argmax() == end
    assert belief.on_map > 0.95


def test_leaving_the_track_leaves_the_map(day_map):
    here = day_map.pose(10)
    belief = Belief(np.eye(len(day_map))[10], 1.0).moved(Layout(day_map), here.motion_to(here._replace(y=-8)))
    assert belief.on_map < 0.1


def test_a_standing_robot_gains_no_confidence(localizer, views):
    for view in views[::10]:
        localizer.reset()
        confidences = [localizer.update(*view).summary.confidence for _ in range(10)]
        assert confidences[-1] == pytest.approx(confidences[0], abs=0.01)


def test_a_carried_robot_drops_its_pose_and_recovers(localizer, views, dusk):
    assert [localizer.update(*view) for view in views[10:30]][-1].summary.localized
    fixes = [localizer.update(replace(frame, odometry=None), features) for frame, features in views[120:135]]
    for fix, truth in zip(fixes, dusk.poses[120:], strict=False):
        assert not fix.summary.localized or fix.pose.distance_to(truth) < 1.5
    assert fixes[-1].summary.localized


def test_a_covered_lens_and_unmapped_scenes_give_no_pose(localizer, views, perception):
    assert [localizer.update(*view) for view in views[10:30]][-1].summary.localized
    noise = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)
    for image in [
        np.zeros_like(noise),
        cv2.resize(noise, (320, 240)),
        *(f.image[::-1] for f, _ in views[30:40]),
    ]:
        fix = localizer.update(replace(views[30][0], image=image), perception(image))
        assert not fix.summary.localized


@pytest.mark.parametrize("shift", [-45, 30])
def test_a_scene_further_right_means_a_robot_turned_left(localizer, day, perception, shift):
    frame = replace(day[20], image=np.roll(day[20].image, shift, axis=1))
    fix = localizer.update(frame, perception(frame.image))
    assert fix.offset_px == pytest.approx(shift, abs=5)
    assert fix.pose.yaw - frame.true_pose.yaw == pytest.approx(shift / day.camera.fx, abs=0.03)


def test_a_route_map_keeps_every_frame_and_is_not_confused_by_a_long_stop(day, perception, tmp_path):
    folder = excerpt(day, range(0, 120, 4), tmp_path / "route", poses=False)
    for copy in range(50):
        (folder / f"060_{copy}.jpg").symlink_to(folder / "060.jpg")
    route = build_map([open_recording(folder)], perception)
    assert route.frame_id == "route"
    assert route.poses.tolist() == [[n, 0, 0] for n in range(80)]
    fix = Localizer(route).update(day[60], perception(day[60].image))
    assert fix.summary.localized
    assert route.names[fix.keyframe].startswith("060")


def test_a_map_of_one_frame_works(day, perception, tmp_path):
    single = Localizer(build_map([open_recording(excerpt(day, [5], tmp_path / "one"))], perception))
    assert single.update(day[5], perception(day[5].image)).summary.localized
    assert not single.update(day[60], perception(day[60].image)).summary.localized
