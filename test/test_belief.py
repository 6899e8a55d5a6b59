import math

import numpy as np
import pytest

from placewise_core.geometry import Pose
from sbow_localizer.tracking.belief import Belief
from sbow_localizer.tracking.fix import Estimate
from sbow_localizer.tracking.layout import Layout
from sbow_localizer.tracking.streak import continued

# One drive runs east along 20 places; a second leaves it at the tenth and turns north.
EAST = [Pose(x, 0, 0) for x in range(20)]
BRANCH = [
    Pose(9, 0, 0),
    Pose(10, 0, 0),
    Pose(10.9, 0.4, 0.8),
    *(Pose(11.3, y, math.pi / 2) for y in range(1, 8)),
]
JUNCTION = Layout(np.array(EAST + BRANCH, float), is_metric=True)


def sure_of(place, layout):
    return Belief(np.eye(len(layout))[place], 1.0)


@pytest.mark.parametrize(("start", "end"), [(10, 18), (18, 10), (44, 56), (202, 3)])
def test_odometry_moves_it_ahead_back_round_corners_and_over_the_seam_of_a_loop(day_map, start, end):
    layout, pose = Layout(day_map.stations, is_metric=True), day_map.keyframes.pose
    belief = sure_of(start, layout).moved(layout, pose(start).motion_to(pose(end)))
    assert belief.places.argmax() == end
    assert belief.on_map > 0.95


def test_odometry_chooses_the_branch():
    assert sure_of(7, JUNCTION).moved(JUNCTION, EAST[7].motion_to(BRANCH[5])).places.argmax() == 25
    assert sure_of(7, JUNCTION).moved(JUNCTION, EAST[7].motion_to(EAST[14])).places.argmax() == 14


def test_without_odometry_both_branches_stay_open():
    belief = sure_of(7, JUNCTION)
    for _ in range(6):
        belief = belief.moved(JUNCTION, None)
    assert belief.places[12:20].sum() > 0.15
    assert belief.places[22:].sum() > 0.15


@pytest.mark.parametrize("motion", [Pose(0, -8, 0), Pose(30, 0, 0), Pose(0, 0, math.pi)])
def test_leaving_the_track_or_turning_round_leaves_the_map(motion):
    assert sure_of(3, JUNCTION).moved(JUNCTION, motion).on_map < 0.1


def test_only_dead_ends_are_ends():
    assert [place for place in range(len(JUNCTION)) if JUNCTION.is_end(place)] == [0, 19, 29]


@pytest.mark.parametrize(("slip", "is_proof"), [(0.0, True), (0.3, False)])
def test_poses_prove_a_place_only_by_keeping_in_step_with_the_odometry(slip, is_proof):
    streak, proofs = None, []
    for metres in np.arange(0, 4, 0.1):
        odometry, pose = Pose(metres, 0, 0), Pose(5 + slip * metres, 2 + metres, np.pi / 2)
        streak = continued(streak, Estimate(pose, 0.01 * np.eye(3)), odometry)
        proofs.append(streak.proof(pose, odometry))
    assert max(proofs[:10]) == 1
    assert (max(proofs) > 1000) == is_proof
    assert streak.proof(Pose(0, 0, 0), odometry) == 1
