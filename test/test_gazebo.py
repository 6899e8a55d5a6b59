import numpy as np
import pytest

from placewise_core.recordings import open_recording
from placewise_sim import SAMPLE
from placewise_sim.recorder import drive, save_drive
from placewise_sim.worlds import WORLDS
from sbow_localizer.tracking.localizer import Localizer


def test_the_recorder_drives_the_world_of_the_shipped_sample(tmp_path, day_map, lookout):
    save_drive(tmp_path / "day", drive("street", 0, "day", length=4))
    frames = list(open_recording(tmp_path / "day"))
    driven = frames[0].true_pose.distance_to(frames[-1].true_pose)
    assert 2.5 < driven < 4.5
    assert frames[0].odometry.distance_to(frames[-1].odometry) == pytest.approx(driven, rel=0.05)
    fix = Localizer(day_map).update(*lookout.see(frames[-1]))
    assert fix.summary.localized
    assert fix.pose.distance_to(frames[-1].true_pose) < 0.1


@pytest.mark.parametrize("world", WORLDS)
def test_the_route_is_a_smooth_loop(world):
    route = WORLDS[world].ROUTE
    positions = np.array([route.pose_along(travel)[:2] for travel in np.arange(0, route.length + 1, 0.1)])
    np.testing.assert_allclose(np.linalg.norm(np.diff(positions, axis=0), axis=1), 0.1, atol=1e-3)


def test_the_sample_is_small():
    assert sum(path.stat().st_size for path in SAMPLE.glob("*/*")) <= 5_000_000
