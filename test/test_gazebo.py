import numpy as np
import pytest
from helpers import succeed

from placewise.trials.episode import Outcome
from placewise.trials.summary import summarize
from placewise.trials.worlds import plan_jobs
from placewise_core.geometry import Pose
from placewise_core.recordings import open_recording
from placewise_sim import SAMPLE
from placewise_sim.recorder import drive, save_drive
from placewise_sim.worlds import WORLDS
from placewise_sim.worlds.scenery import ROBOT_RADIUS
from sbow_localizer.tracking.localizer import Localizer


def test_the_recorder_drives_the_world_of_the_shipped_sample(tmp_path, day_map, lookout):
    save_drive(tmp_path / "day", drive("street", 0, "day", length=4))
    frames = list(open_recording(tmp_path / "day"))
    driven = frames[0].true_pose.distance_to(frames[-1].true_pose)
    assert 2.5 < driven < 4.5
    assert frames[0].odometry.distance_to(frames[-1].odometry) == pytest.approx(driven, rel=0.05)
    assert all(len(frame.scan.returns()) > 20 for frame in frames)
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


@pytest.mark.parametrize("world", ["campus", "building", "offices"])
def test_a_world_keeps_its_fabric_and_moves_some_objects(world, tmp_path):
    places = []
    for condition in ("day", "night", "winter"):
        (tmp_path / condition).mkdir()
        scenery = WORLDS[world](tmp_path / condition, 3, condition)
        places.append({shape.pose for shape in scenery.shapes})
        track = (scenery.ROUTE.pose_along(travel, 0.3) for travel in np.arange(0, scenery.ROUTE.length, 0.25))
        assert min(map(scenery.clearance, track)) > ROBOT_RADIUS
    assert all(0 < len(places[0] - later) <= 10 for later in places[1:])


def test_a_lost_robot_finds_itself_in_gazebo_over_ros(tmp_path):
    output = succeed(
        "sim",
        "--world",
        "campus",
        "--condition",
        "night",
        "--seed",
        1,
        "--length",
        16,
        "--start",
        2,
        "-o",
        tmp_path,
    )
    assert output.splitlines()[2].startswith("   0.0 m")
    assert "searching" in output.splitlines()[2]
    assert float(output.split("Error:")[1].split()[0]) < 0.5
    assert (tmp_path / "search.gif").read_bytes().startswith(b"GIF")


def test_a_trial_charges_failures_the_time_limit_and_pairs_its_starts():
    def outcome(seconds, has_fix=True, error=0.1, noticed=True):
        return Outcome(Pose(0, 0, 0), "", has_fix, seconds, 1.0, error, 0.0, False, 0, noticed, 0)

    summary = summarize(
        {
            "default": [outcome(4), outcome(8), outcome(2, error=0.6)],
            "spin": [outcome(3), outcome(14, has_fix=False), outcome(5)],
            "carried": [outcome(4), outcome(4, noticed=False), outcome(4)],
        }
    )
    assert [summary["default"][key] for key in ("success_rate", "wrong", "median_time_s")] == [2 / 3, 1, 8]
    assert summary["default"]["where_spin_fails"] == {"episodes": 1, "median_time_s": 8}
    assert summary["carried"]["success_rate"] == 2 / 3
    assert [job.episodes for job in plan_jobs(6, seed=0)] == [2, 2, 1, 1]
    assert not {job.seed for job in plan_jobs(4, 0)} & {job.seed for job in plan_jobs(4, 1)}
