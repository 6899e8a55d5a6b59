import math
from dataclasses import replace
from itertools import islice

import cv2
import numpy as np
import pytest
from helpers import changed, track

from placewise.sightings import Lookout
from placewise_core.cameras import Camera
from placewise_core.geometry import Pose
from sbow_localizer.maps.building import build_map
from sbow_localizer.maps.map_file import load_map
from sbow_localizer.scoring import Score
from sbow_localizer.tracking.localizer import Localizer


@pytest.fixture
def localizer(map_file):
    return Localizer(load_map(map_file))


def scored(fixes, truths):
    score = Score(tolerance=1.0)
    for fix, truth in zip(fixes, truths, strict=True):
        score.add(fix, truth)
    assert score.summary()["wrong fixes"] == "0"
    return score


@pytest.mark.parametrize("missing", [{}, {"odometry": None}])
def test_the_dusk_drive_gets_metric_poses_and_no_wrong_one(localizer, dusk_views, dusk, missing):
    score = scored(track(localizer, changed(dusk_views, **missing)), dusk.poses)
    assert np.mean(score.localized) > 0.9
    assert np.median(score.distances) < 0.1  # the nearest keyframe is 0.3 m away or more
    assert np.median(score.turns) < math.radians(0.5)
    assert np.mean(score.covered) > 0.9


def test_it_works_without_poles(localizer, dusk_views, dusk):
    fixes = [localizer.update(frame, features) for frame, features, _ in dusk_views[:40]]
    assert np.mean(scored(fixes, dusk.poses[:40]).localized) > 0.8


def test_a_reversing_robot_is_tracked(localizer, dusk_views, dusk):
    assert np.mean(scored(track(localizer, dusk_views[70:30:-1]), dusk.poses[70:30:-1]).localized) > 0.9


def test_the_mapped_drive_is_localized_throughout(localizer, day_views, day):
    assert all(scored(track(localizer, day_views), day.poses).localized)


@pytest.mark.parametrize("mapped", [slice(0, 105), slice(105, None)])
def test_the_unmapped_half_of_a_symmetric_street_gives_no_wrong_pose(day_views, dusk_views, dusk, mapped):
    fixes = track(Localizer(build_map("half", day_views[mapped])), dusk_views)
    claims = [(fix, truth) for fix, truth in zip(fixes, dusk.poses, strict=True) if fix.summary.localized]
    assert len(claims) > 80
    assert all(fix.pose.distance_to(truth) < 2 for fix, truth in claims)


def test_two_identical_stretches_give_no_pose(day_views, dusk_views):
    twin = [(replace(f, true_pose=f.true_pose._replace(y=-50)), x, p) for f, x, p in day_views[:40]]
    fixes = track(Localizer(build_map("twins", day_views[:100] + twin)), dusk_views[5:30])
    assert not any(fix.summary.localized for fix in fixes)


def test_a_standing_robot_gains_no_confidence(localizer, dusk_views):
    for view in dusk_views[::10]:
        localizer.reset()
        confidences = [fix.summary.confidence for fix in track(localizer, [view] * 6)]
        assert confidences[-1] == pytest.approx(confidences[0], abs=0.01)


@pytest.mark.parametrize("odometry", [None, Pose(0, 0, 0)])
def test_a_carried_robot_drops_its_pose_and_recovers(localizer, dusk_views, dusk, odometry):
    assert track(
        localizer, changed(dusk_views[10:30], odometry=None) + changed(dusk_views[30:31], odometry=odometry)
    )[-1].summary.localized
    fixes = track(localizer, changed(dusk_views[140:148], odometry=odometry))
    assert any(scored(fixes, dusk.poses[140:148]).localized)


def test_a_covered_lens_and_unmapped_scenes_give_no_new_fix(localizer, dusk_views, lookout):
    assert track(localizer, dusk_views[10:30])[-1].summary.localized
    noise = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)
    covered, *others = (
        localizer.update(*lookout.see(replace(dusk_views[30][0], image=image)))
        for image in [
            np.zeros_like(noise),
            cv2.resize(noise, (320, 240)),
            *(f.image[::-1] for f, _, _ in dusk_views[30:40]),
        ]
    )
    assert (covered.summary.reason, covered.summary.verified) == ("odometry", False)
    assert not any(fix.summary.localized for fix in others)


@pytest.mark.parametrize("shift", [-45, 30])
def test_without_a_metric_map_the_offset_gives_the_heading(day_views, day, lookout, shift):
    localizer = Localizer(build_map("route", changed(day_views[:60:4], true_pose=None)))
    fix = localizer.update(*lookout.see(replace(day[20], image=np.roll(day[20].image, shift, axis=1))))
    assert fix.offset_px == pytest.approx(shift, abs=1)
    assert fix.pose == pytest.approx((5, 0, shift / day.optics.camera.fx), abs=0.01)


def test_another_size_and_field_of_view_give_the_same_pose(localizer, day, lookout):
    crop = cv2.resize(day[30].image[40:200, 20:260], None, fx=3, fy=3)
    camera = Camera(240, 160, 228, 228, 140, 80).resized(720, 480)
    fix = localizer.update(*lookout.see(replace(day[30], image=crop, camera=camera)))
    assert fix.summary.localized
    assert fix.pose == pytest.approx(day.poses[30], abs=0.03)


def test_a_route_map_keeps_every_frame_and_is_not_confused_by_a_long_stop(day_views):
    views = changed(day_views[0:60:4] + [day_views[60]] * 60 + day_views[64:120:4], true_pose=None)
    route = build_map("route", views)
    assert route.keyframes.poses.tolist() == [[n, 0, 0] for n in range(len(views))]
    fix = Localizer(route).update(*day_views[60])
    assert fix.summary.localized
    assert route.keyframes.names[fix.keyframe] == "060.jpg"


def test_maps_of_one_frame_and_of_nothing_but_darkness(day_views, day, lookout):
    single = Localizer(build_map("one", day_views[5:6]))
    assert [fix.summary.localized for fix in track(single, [day_views[5], day_views[60]])] == [True, False]
    darkness = [lookout.see(replace(day[n], image=np.zeros_like(day[n].image))) for n in range(3)]
    fixes = track(Localizer(build_map("dark", darkness)), [*darkness, day_views[0]])
    assert not any(fix.summary.localized for fix in fixes)
    assert np.isfinite([fix.pose for fix in fixes]).all()


def test_a_standing_robot_that_is_carried_to_a_bare_wall_loses_its_pose(day_map, dusk_views, lookout):
    localizer, last = Localizer(day_map), dusk_views[30][0]
    assert track(localizer, dusk_views[20:31])[-1].summary.localized
    wall = cv2.resize(np.random.default_rng(0).normal(120, 25, (6, 8, 1)), (320, 240)).astype(np.uint8)
    carried = lookout.see(replace(last, image=cv2.cvtColor(wall, cv2.COLOR_GRAY2BGR)))
    assert not any(fix.summary.localized for fix in track(localizer, [carried] * 3))


def test_the_fast_preset_finds_the_dusk_drive_and_nothing_off_its_map(day, dusk):
    lookout = Lookout(preset="fast")
    localizer = Localizer(build_map("day", lookout.watch(islice(day, 100)), preset="fast"))
    fixes = track(localizer, lookout.watch(dusk))
    errors = [
        fix.pose.distance_to(truth)
        for fix, truth in zip(fixes, dusk.poses, strict=True)
        if fix.summary.localized
    ]
    assert len(errors) > 60
    assert max(errors) < 1.5
