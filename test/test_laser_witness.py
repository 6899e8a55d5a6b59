"""The scan confirms, refutes and refines a fix: in Python, from recordings, and on real topics."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import changed, excerpt, read_csv, succeed, track
from lasers import LASER, grid_of, scan_at, walls_beside, with_scans
from nav_msgs.msg import MapMetaData, OccupancyGrid
from ros_harness import Robot
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage

from placewise_core import serializing
from placewise_core.cameras import lifted
from placewise_core.geometry import Pose
from placewise_core.recordings.scan_file import write_scans
from placewise_core.ros import topics
from placewise_core.ros.conversions import pose_message
from placewise_core.ros.subscriptions import LATCHED
from sbow_localizer.geometry.scan_match import ScanMatcher
from sbow_localizer.maps.building import build_map
from sbow_localizer.maps.map_file import load_map
from sbow_localizer.tracking.laser_witness import Verdict
from sbow_localizer.tracking.localizer import Localizer

ROUGH = np.diag([0.2, 0.2, 0.05]) ** 2


@pytest.fixture(scope="module")
def walls(day):
    return walls_beside(day.poses[:70])


@pytest.fixture(scope="module")
def other_walls(day):
    return walls_beside(day.poses[:70], seed=1)


@pytest.fixture(scope="module")
def scanned_map(day_views, day, walls):
    return build_map("day", with_scans(day_views[:60], day.poses[:60], walls))


@pytest.fixture(params=["scans in the map", "occupancy grid"])
def localizer(request, scanned_map, day_map, walls):
    localizer = Localizer(scanned_map if request.param == "scans in the map" else day_map)
    localizer.use_grid(grid_of(walls) if request.param == "occupancy grid" else None)
    return localizer


def test_a_scan_refines_a_pose_but_not_along_a_plain_corridor(day, walls):
    truth = day.poses[20]
    fit = ScanMatcher(grid_of(walls), truth).match(
        scan_at(truth, walls), truth.after(Pose(0.2, -0.1, 0.04)), ROUGH
    )
    assert fit.pose == pytest.approx(truth, abs=0.03)
    corridor, middle = np.array([[-20 + 1j, 20 + 1j], [-20 - 1j, 20 - 1j]]), Pose(0, 0, 0)
    pieces = np.array([[x + y, x + 1 + y] for x in range(-20, 20) for y in (1j, -1j)])
    fit = ScanMatcher(grid_of(pieces), middle).match(scan_at(middle, corridor), Pose(0.3, 0.1, 0), ROUGH)
    assert fit.pose == pytest.approx((0.3, 0, 0), abs=0.04)
    assert fit.covariance[0, 0] > 0.9 * ROUGH[0, 0] > 20 * fit.covariance[1, 1]


def test_a_scan_that_fits_verifies_the_first_fix(localizer, dusk_views, dusk, walls):
    fixes = track(localizer, with_scans(dusk_views[20:30], dusk.poses[20:30], walls))
    assert all(fix.summary.verified for fix in fixes if fix.summary.localized)
    assert fixes[-1].summary.localized
    assert fixes[-1].pose.distance_to(dusk.poses[29]) < 0.05


def test_a_place_that_looks_the_same_among_other_walls_gives_no_fix(localizer, day_views, day, other_walls):
    fixes = track(localizer, with_scans(day_views[20:35], day.poses[20:35], other_walls))
    assert not any(fix.summary.localized or fix.may_steer for fix in fixes)
    assert "refuted" in {fix.summary.reason for fix in fixes}


def test_a_scan_that_half_fits_stops_the_steering_and_one_that_does_not_fit_ends_the_fix(
    localizer, day_views, day, walls, other_walls
):
    def after_a_fix(among):
        localizer.reset()
        assert track(localizer, with_scans(day_views[20:30], day.poses[20:30], walls))[-1].summary.verified
        return track(localizer, with_scans(day_views[30:31], day.poses[30:31], among))[0]

    assert not after_a_fix(other_walls).may_steer
    assert not after_a_fix(walls + 0.9j).summary.localized


@pytest.mark.parametrize(("misplaced", "is_verified"), [(0.0, True), (0.22, False)])
def test_a_place_with_a_look_alike_needs_a_scan_that_fits_closely(
    day_views, day, walls, misplaced, is_verified
):
    """Every other frame of the drive is mapped 50 m away, so each keyframe has a distant look-alike."""
    twins = [changed([day_views[n]], true_pose=day.poses[n]._replace(y=50))[0] for n in range(21, 45, 2)]
    localizer = Localizer(
        build_map("site", with_scans(day_views[20:45:2], day.poses[20:45:2], walls) + twins)
    )
    ((frame, *seen),) = with_scans(day_views[26:27], day.poses[26:27], walls)
    returned = np.flatnonzero(np.isfinite(frame.scan.ranges))
    frame.scan.ranges[returned[np.arange(len(returned)) % 50 < 50 * misplaced]] += 1.0
    fix = localizer.update(frame, *seen)
    assert localizer.case.leader.verdict == Verdict.AGREES
    assert (fix.summary.localized, fix.may_steer) == (True, is_verified)


def test_the_scan_holds_a_bridged_fix_that_odometry_alone_would_lose(
    localizer, day_views, day, walls, lookout
):
    _, *blank = lookout.see(replace(day[0], image=np.full_like(day[0].image, 120)))
    views = day_views[10:20] + [(frame, *blank) for frame, _, _ in day_views[20:50]]
    held = track(localizer, with_scans(views, day.poses[10:50], walls))[10:]
    assert {fix.summary.reason for fix in held} == {"odometry"}
    assert held[-1].pose.distance_to(day.poses[49]) < 0.1
    localizer.reset()
    assert track(localizer, changed(views, scan=None))[-1].summary.reason == "drifted"


@pytest.mark.parametrize("kind", ["folder", "bag"])
def test_scans_reach_the_map_and_locate_from_a_recording(day, walls, other_walls, tmp_path, kind):
    def recorded(name, among):
        folder = excerpt(day, range(20, 36), tmp_path / name)
        write_scans(
            folder / "scans.txt", ((day.stamps[n], scan_at(day.poses[n], among)) for n in range(20, 36))
        )
        if kind == "bag":
            succeed("bag", "convert", folder, "-o", folder := tmp_path / f"{name}_bag")
        return folder

    here, elsewhere = recorded("here", walls), recorded("elsewhere", other_walls)
    succeed("map", "build", here, "-o", tmp_path / "site.map")
    kept, scan = load_map(tmp_path / "site.map").keyframes.scan(0), scan_at(day.poses[20], walls)
    np.testing.assert_allclose(kept, [scan.origin, *scan.returns()], atol=0.006)
    for recording, state in ((here, "localized"), (elsewhere, "searching")):
        succeed("locate", tmp_path / "site.map", recording, "--csv", tmp_path / "table.csv")
        assert {row["state"] for row in read_csv(tmp_path / "table.csv")} == {state}


def test_the_node_holds_its_scan_against_the_occupancy_grid(network, map_file, day, walls, other_walls):
    grid, probe = grid_of(walls), network.probe
    height, width = grid.is_occupied.shape
    info = MapMetaData(
        resolution=grid.resolution, width=width, height=height, origin=pose_message(grid.origin)
    )
    cells = (100 * grid.is_occupied).ravel().tolist()
    probe.create_publisher(OccupancyGrid, "map", LATCHED).publish(OccupancyGrid(info=info, data=cells))
    mount = serializing.transforms(0, {("base_link", serializing.LASER_FRAME): lifted(LASER)})
    probe.create_publisher(TFMessage, topics.STATIC_TRANSFORMS, LATCHED).publish(mount.data)
    scans = probe.create_publisher(LaserScan, topics.SCAN, 10)
    network.start("sbow_localizer", map=map_file)
    robot = Robot(network)
    robot.show(day[19])
    network.wait(scans.get_subscription_count)

    def show(index, among):
        def send():
            scans.publish(
                serializing.scan(round((robot.stamp + 0.25) * 1e9), scan_at(day.poses[index], among)).data
            )
            network.spin(0.1)
            robot.publish(day[index])

        return robot.repeat(send)[0]

    status = [show(index, walls) for index in range(20, 24)][-1]
    assert (status.state, status.reason, status.verified) == ("localized", "matched", True)
    statuses = [show(index, other_walls) for index in range(24, 28)]
    assert {status.state for status in statuses} == {"searching"}
    assert statuses[-1].reason == "refuted"
    network.wait(lambda: "localized at" in network.log() and network.log().count("searching: ") >= 1)
