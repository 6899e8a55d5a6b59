"""Standard ROS messages as the bytes that a bag holds and a publisher takes. Needs no ROS."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation

from placewise_core.cameras import Camera, lifted
from placewise_core.geometry import Pose
from placewise_core.scans import Scan

TYPES = get_typestore(Stores.LATEST)
MAP_FRAME, ODOMETRY_FRAME, CAMERA_FRAME = "map", "odom", "camera_optical_frame"
LASER_FRAME = "laser"

Links = Mapping[tuple[str, str], np.ndarray]  # a 4x4 pose for each parent and child


class Serialized(NamedTuple):
    kind: str
    data: bytes


def image(time: int, pixels: np.ndarray) -> Serialized:
    height, width = pixels.shape[:2]
    header = _header(time, CAMERA_FRAME)
    return _pack("sensor_msgs/msg/Image", header, height, width, "bgr8", 0, 3 * width, pixels.ravel())


def jpeg(time: int, data: bytes, frame: str = CAMERA_FRAME) -> Serialized:
    header, content = _header(time, frame), np.frombuffer(data, np.uint8)
    return _pack("sensor_msgs/msg/CompressedImage", header, "bgr8; jpeg compressed bgr8", content)


def camera_info(time: int, camera: Camera, frame: str = CAMERA_FRAME) -> Serialized:
    k, d = np.array(camera.matrix(), float), np.array(camera.distortion or [0.0] * 5)
    r, p = np.eye(3).ravel(), np.pad(k.reshape(3, 3), ((0, 0), (0, 1))).ravel()
    whole = _new("sensor_msgs/msg/RegionOfInterest", 0, 0, 0, 0, False)
    size = camera.height, camera.width
    return _pack(
        "sensor_msgs/msg/CameraInfo", _header(time, frame), *size, camera.model(), d, k, r, p, 0, 0, whole
    )


def odometry(time: int, pose: Pose, base: str) -> Serialized:
    """Its velocity is left at 0."""
    still, unknown = _new("geometry_msgs/msg/Vector3", 0, 0, 0), np.zeros(36)
    twist = _new(
        "geometry_msgs/msg/TwistWithCovariance", _new("geometry_msgs/msg/Twist", still, still), unknown
    )
    placed = _new("geometry_msgs/msg/PoseWithCovariance", _rigid("Pose", "Point", lifted(pose)), unknown)
    return _pack("nav_msgs/msg/Odometry", _header(time, ODOMETRY_FRAME), base, placed, twist)


def map_pose(time: int, pose: Pose) -> Serialized:
    placed = _rigid("Pose", "Point", lifted(pose))
    return _pack("geometry_msgs/msg/PoseStamped", _header(time, MAP_FRAME), placed)


def transforms(time: int, links: Links) -> Serialized:
    stamped = [
        _new(
            "geometry_msgs/msg/TransformStamped",
            _header(time, parent),
            child,
            _rigid("Transform", "Vector3", pose),
        )
        for (parent, child), pose in links.items()
    ]
    return _pack("tf2_msgs/msg/TFMessage", stamped)


def scan(time: int, sweep: Scan) -> Serialized:
    """Of evenly spaced beams, from a laser that is not turned."""
    first, last = sweep.angles[[0, -1]].tolist()
    angles = first, last, (last - first) / max(len(sweep.angles) - 1, 1)
    ranges = sweep.range_min, sweep.range_max, sweep.ranges.astype(np.float32), np.zeros(0, np.float32)
    return _pack("sensor_msgs/msg/LaserScan", _header(time, LASER_FRAME), *angles, 0.0, 0.0, *ranges)


def text(content: str) -> Serialized:
    return _pack("std_msgs/msg/String", content)


def clock(time: int) -> Serialized:
    return _pack("rosgraph_msgs/msg/Clock", _header(time, "").stamp)


def from_seconds(seconds: float) -> int:
    """To the microsecond, which is all that a float holds of a date."""
    return round(seconds * 1e6) * 1000


def _new(kind: str, *fields: Any) -> Any:
    return TYPES.types[kind](*fields)


def _pack(kind: str, *fields: Any) -> Serialized:
    return Serialized(kind, bytes(TYPES.serialize_cdr(_new(kind, *fields), kind)))


def _header(time: int, frame: str) -> Any:
    return _new("std_msgs/msg/Header", _new("builtin_interfaces/msg/Time", *divmod(time, 10**9)), frame)


def _rigid(kind: str, position: str, pose: np.ndarray) -> Any:
    turn = _new("geometry_msgs/msg/Quaternion", *Rotation.from_matrix(pose[:3, :3]).as_quat())
    return _new(f"geometry_msgs/msg/{kind}", _new(f"geometry_msgs/msg/{position}", *pose[:3, 3]), turn)
