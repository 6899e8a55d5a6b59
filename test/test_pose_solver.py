import numpy as np
import pytest

from sbow_localizer.geometry.pose_solver import Points, solve_pose
from sbow_localizer.tracking.pose_search import information_of

INTRINSICS = np.array([228.0, 228.0, 160.0, 120.0])
TRUTH = np.array([[1, 0, 0, 0.4], [0, 1, 0, 0], [0, 0, 1, 0.2], [0, 0, 0, 1]])


def solved(strays):
    """Sixty corners are seen where they should be, and the strays somewhere near."""
    random, count = np.random.default_rng(0), 60 + strays
    pixels, depths = random.uniform(20, [300, 220], (count, 2)), random.uniform(2, 6, count)
    corners = np.column_stack([pixels, 1 / depths, np.full(count, 0.005)])
    points = Points.of_keyframe(corners, np.eye(4), INTRINSICS)
    errors = np.vstack([random.normal(0, 0.5, (60, 2)), random.uniform(-30, 30, (strays, 2))])
    return solve_pose(points, points.pixels(TRUTH, INTRINSICS) + errors, INTRINSICS, [np.eye(4)])


@pytest.mark.parametrize("strays", [0, 30])
def test_the_pose_is_found_among_stray_matches(strays):
    np.testing.assert_allclose(solved(strays).pose, TRUTH, atol=0.02)


def test_a_pose_that_leaves_a_third_of_the_matches_unexplained_is_far_less_sure():
    clean, doubtful = (np.linalg.inv(information_of(solved(n))[:6, :6])[0, 0] ** 0.5 for n in (0, 30))
    assert doubtful > 2 * clean
