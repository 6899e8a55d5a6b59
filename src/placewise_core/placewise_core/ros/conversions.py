"""Fills standard ROS messages. `placewise_core.messages` reads them."""

import math
from array import array

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, PoseWithCovarianceStamped, Quaternion
from geometry_msgs.msg import Pose as PoseMessage
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from placewise_core.geometry import Pose

PLANAR_AXES = [0, 1, 5]


def time_message(seconds: float) -> Time:
    whole, nanoseconds = divmod(round(seconds * 1e9), 10**9)
    return Time(sec=whole, nanosec=nanoseconds)


def pose_message(pose: Pose) -> PoseMessage:
    turn = Quaternion(z=math.sin(pose.yaw / 2), w=math.cos(pose.yaw / 2))
    return PoseMessage(position=Point(x=float(pose.x), y=float(pose.y)), orientation=turn)


def covariant_pose_message(
    header: Header, pose: Pose, covariance: np.ndarray, unobserved: float = 1e6
) -> PoseWithCovarianceStamped:
    """The covariance is that of x, y and yaw, and `unobserved` the variance of the other three."""
    message, whole = PoseWithCovarianceStamped(header=header), np.eye(6) * unobserved
    whole[np.ix_(PLANAR_AXES, PLANAR_AXES)] = covariance
    message.pose.pose, message.pose.covariance = pose_message(pose), whole.ravel()
    return message


def image_message(header: Header, image: np.ndarray) -> Image:
    height, width = image.shape[:2]
    data = array("B", image.tobytes())
    return Image(header=header, height=height, width=width, encoding="bgr8", step=3 * width, data=data)
