"""Reads ROS messages, whether they come from rclpy or from a bag. Imports nothing from ROS."""

from dataclasses import fields
from typing import Any

import numpy as np

from placewise_core.cameras import Camera
from placewise_core.geometry import Pose, quaternion_yaw
from placewise_core.values import BeliefSummary

IMAGE_TYPES = {"sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"}


def seconds(stamp: Any) -> float:
    return float(stamp.sec + stamp.nanosec * 1e-9)


def nanoseconds(stamp: Any) -> int:
    return int(stamp.sec * 10**9 + stamp.nanosec)


def planar_pose(pose: Any) -> Pose:
    turn = pose.orientation
    return Pose(pose.position.x, pose.position.y, quaternion_yaw(turn.x, turn.y, turn.z, turn.w))


def belief_from_status(status: Any) -> BeliefSummary:
    return BeliefSummary(
        status.state == status.LOCALIZED, *(getattr(status, f.name) for f in fields(BeliefSummary)[1:])
    )


def camera_info_beside(image_topic: str) -> str:
    """Where image_transport puts it."""
    return image_topic.removesuffix("/compressed").rpartition("/")[0] + "/camera_info"


def camera_from_info(info: Any, image_topic: str = "") -> Camera | None:
    """For the images on that topic: by convention, `image_rect` has been rectified already."""
    k, d, p = info.k, info.d, info.p
    if "_rect" in image_topic.removesuffix("/compressed").rpartition("/")[2] and p[0]:
        camera = Camera.from_matrix(info.width, info.height, np.reshape(p, (3, 4))[:, :3])
    else:
        camera = Camera.from_matrix(info.width, info.height, k, info.distortion_model, d)
    if not (camera and info.roi.width and info.roi.height):
        return camera  # binning only scales the picture
    cx, cy = camera.cx - info.roi.x_offset, camera.cy - info.roi.y_offset
    return camera._replace(width=info.roi.width, height=info.roi.height, cx=cx, cy=cy)
