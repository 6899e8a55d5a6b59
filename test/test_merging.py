from dataclasses import replace

import numpy as np
import pytest
from helpers import changed, track

from placewise_core.geometry import Pose
from sbow_localizer.maps.alignment import AlignmentError
from sbow_localizer.maps.building import build_map
from sbow_localizer.maps.keyframes import choose_keyframes
from sbow_localizer.maps.map_file import load_map, save_map
from sbow_localizer.maps.merging import Addition
from sbow_localizer.tracking.localizer import Localizer

FRAMES = range(30, 110)


@pytest.fixture(scope="module")
def base(day_views):
    return build_map("day", day_views[:80])


def evening(dusk_views, dusk, pose_of):
    return [changed([dusk_views[n]], true_pose=pose_of(dusk.poses[n]))[0] for n in FRAMES]


def test_keyframes_are_chosen_by_distance_and_turn(day):
    poses = [Pose(0, 0, 0), Pose(0.2, 0, 0), Pose(0.5, 0, 0), Pose(0.5, 0, 0.1), Pose(0.5, 0, 0.2)]
    chosen = choose_keyframes(replace(day[0], true_pose=pose) for pose in poses)
    assert [frame.true_pose for frame in chosen] == poses[::2]


def test_a_drive_with_its_own_origin_is_aligned_and_extends_the_map(
    base, dusk_views, day_views, dusk, day, tmp_path
):
    drive = evening(dusk_views, dusk, Pose(500, -70, 2.5).motion_to)
    save_map(Addition(base, "dusk", drive).aligned(), tmp_path / "merged")
    merged = load_map(tmp_path / "merged")
    assert merged.keyframes.recordings == ["day", "dusk"]
    assert max(merged.keyframes.pose(80 + i).distance_to(dusk.poses[n]) for i, n in enumerate(FRAMES)) < 0.15
    assert merged.keyframes.pictures[3] == base.keyframes.pictures[3]
    fixes = track(Localizer(merged), day_views[60:110])
    assert all(fix.summary.localized for fix in fixes[:20])
    assert merged.keyframes.recording(fixes[-1].keyframe) == "dusk"
    assert fixes[-1].summary.localized
    assert fixes[-1].pose.distance_to(day.poses[109]) < 0.3


def test_a_drive_in_the_maps_frame_keeps_its_poses(base, dusk_views, dusk):
    merged = Addition(base, "dusk", evening(dusk_views, dusk, lambda pose: pose)).aligned()
    assert merged.keyframes.poses[80:].tolist() == [list(dusk.poses[n]) for n in FRAMES]


def test_a_drive_whose_poses_do_not_fit_is_refused(base, dusk_views, dusk):
    stretched = evening(dusk_views, dusk, lambda pose: Pose(1.6 * pose.x, 1.6 * pose.y, pose.yaw))
    with pytest.raises(AlignmentError, match="no rigid motion"):
        Addition(base, "dusk", stretched).aligned()


def test_a_short_overlap_does_not_place_a_long_drive(base, dusk_views, dusk):
    drive = evening(dusk_views, dusk, Pose(5, 5, 1).motion_to)[:8]
    drive += changed(dusk_views[150:151], true_pose=Pose(900, 0, 0))
    with pytest.raises(AlignmentError, match="too briefly"):
        Addition(base, "dusk", drive).aligned()


def test_a_drive_without_poses_is_laid_along_the_route_and_extends_it(day_views, dusk_views, day, dusk):
    route = build_map("day", changed(day_views[:80:2], true_pose=None))
    merged = Addition(route, "dusk", dusk_views[30:100:2]).aligned()
    names, along = merged.keyframes.names[40:], merged.keyframes.poses[40:, 0]
    nearest = [
        np.argmin([pose.distance_to(dusk.poses[int(name[:3])]) for pose in day.poses]) / 2 for name in names
    ]
    assert len(names) >= 30
    assert along[-1] > 45
    np.testing.assert_allclose(along[:20], nearest[:20], atol=1.5)
    assert (np.diff(along[-8:]) == 1).all()
    assert all(fix.summary.localized for fix in track(Localizer(merged), day_views[40:70]))
