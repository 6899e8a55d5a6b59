"""Reads ROS messages, whether they come from rclpy or from a bag. Imports nothing from ROS."""

from dataclasses import fields
from typing import Any

from placewise_core.geometry import Camera, Pose, quaternion_yaw
from placewise_core.values import BeliefSummary

IMAGE_TYPES = {"sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"}


def seconds(stamp: Any) -> float:
    return float(stamp.sec + stamp.nanosec * 1e-9)


def planar_pose(pose: Any) -> Pose:
    turn = pose.orientation
    return Pose(pose.position.x, pose.position.y, quaternion_yaw(turn.x, turn.y, turn.z, turn.w))


def belief_from_status(status: Any) -> BeliefSummary:
    return BeliefSummary(
        status.state == status.LOCALIZED, *(getattr(status, f.name) for f in fields(BeliefSummary)[1:])
    )


def camera_from_info(info: Any) -> Camera | None:
    return Camera.from_matrix(info.width, info.height, info.k if hasattr(info, "k") else info.K)  # K in ROS 1
