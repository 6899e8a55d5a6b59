import math
from types import SimpleNamespace

import numpy as np
import pytest
from geometry_msgs.msg import Quaternion, Transform, TransformStamped, Vector3
from scipy.spatial.transform import Rotation
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from placewise_core.scans import scan_from_message
from placewise_core.transforms import TransformTree
from pole_nbv_planner.search.free_space import MARGIN, FreeSpace

RADIUS = 0.25
FAR = 3.5


def space(changes=(), first=-180, last=179, x=0.0, roll=0, yaw=0):
    """A beam for each degree that sees nothing, except for `changes`: first degree, last degree and range."""
    degrees = np.arange(first, last + 1)
    ranges = np.full(len(degrees), math.inf)
    for start, end, value in changes:
        ranges[(degrees >= start) & (degrees <= end)] = value
    message = SimpleNamespace(
        angle_min=math.radians(first),
        angle_increment=math.radians(1),
        range_min=0.1,
        range_max=8.0,
        ranges=ranges,
    )
    mount = np.eye(4)
    mount[:3, :3], mount[0, 3] = Rotation.from_euler("xz", [roll, yaw], degrees=True).as_matrix(), x
    return FreeSpace(scan_from_message(message, mount), RADIUS, inf_is_valid=True)


@pytest.mark.parametrize("x", [0.0, 0.2, -0.1])
def test_room_ends_a_margin_before_a_thin_obstacle(x):
    assert space([(0, 0, 1.5)], x=x).room() == pytest.approx(x + 1.5 - RADIUS - MARGIN, abs=0.06)
    assert space([(0, 0, 1.5)], x=x).room(math.pi / 2) > FAR


def test_a_turned_or_upside_down_laser_is_read_the_right_way_round():
    assert space([(178, 179, 1.0)], yaw=180).room() < 0.7
    assert space([(0, 1, 1.0)], yaw=180).room() > FAR
    assert space([(89, 91, 1.0)], roll=180).room(-math.pi / 2) < 0.7
    assert space([(89, 91, 1.0)], roll=180).room(math.pi / 2) > FAR


@pytest.mark.parametrize("nothing", [math.nan, 0.0, 0.05, 9.0, -1.0])
def test_a_sector_without_readings_is_not_free_but_a_dropped_beam_is(nothing):
    assert space([(-10, 10, nothing)]).room() == 0
    assert space([(3, 4, nothing)]).room() > FAR
    assert space([(-180, 179, nothing)]).room() == 0
    assert space([(-180, 179, nothing)]).can_turn()


def test_something_too_close_to_measure_blocks():
    assert space([(5, 5, -math.inf)], x=0.2).room() == 0
    assert not space([(120, 120, -math.inf)]).can_turn()


def test_the_robot_never_drives_where_the_laser_does_not_look():
    assert space(first=-90, last=90, x=0.2).room() > FAR
    assert space(first=-90, last=90, x=0.2).room(2.5) == 0
    assert space(first=-90, last=90, x=-0.2, yaw=180).room() == 0
    assert space(first=-25, last=25, x=0.2).room() == 0
    assert space(first=0, last=-1).room() == 0


def test_static_frames_are_chained_through_their_common_root():
    def link(parent, child, x, half_turn=False):
        turn = Quaternion(z=float(half_turn), w=float(not half_turn))
        moved = Transform(translation=Vector3(x=x), rotation=turn)
        return TransformStamped(header=Header(frame_id=parent), child_frame_id=child, transform=moved)

    frames = TransformTree()
    frames.add(TFMessage(transforms=[link("footprint", "base", 0.1), link("/footprint", "mast", 0.5, True)]))
    frames.add(TFMessage(transforms=[link("mast", "laser", 0.1), link("a", "b", 1.0), link("b", "a", 1.0)]))
    np.testing.assert_allclose(frames.pose_of("/laser", "base")[0], [-1, 0, 0, 0.3], atol=1e-9)
    assert frames.pose_of("a", "base") is None
    np.testing.assert_allclose(frames.pose_of("base", "base"), np.eye(4))
