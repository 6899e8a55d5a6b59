"""The robot's topics in Gazebo, and their messages."""

from typing import Any

import numpy as np
from gz.msgs11.twist_pb2 import Twist

from placewise_core.scans import Scan
from placewise_sim.sdf import LASER_MOUNT

IMAGE, SCAN, MASK = "/camera", "/scan", "/segmentation/labels_map"
ODOMETRY, TRUTH, COMMANDS = "/odom", "/ground_truth", "/cmd_vel"


def drive_command(speed: float, turn_rate: float) -> Twist:
    command = Twist()
    command.linear.x, command.angular.z = speed, turn_rate
    return command


def stamp_of(message: Any) -> float:
    return float(message.header.stamp.sec + message.header.stamp.nsec * 1e-9)


def image_of(message: Any) -> np.ndarray:
    rgb = np.frombuffer(message.data, np.uint8).reshape(message.height, message.width, 3)
    return np.ascontiguousarray(rgb[..., ::-1])


def scan_of(message: Any) -> Scan:
    angles = np.linspace(message.angle_min, message.angle_max, len(message.ranges))
    return Scan(angles, np.array(message.ranges), message.range_min, message.range_max, LASER_MOUNT[:2])
