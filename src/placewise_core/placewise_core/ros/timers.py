"""The ROS clock, and timers that keep running when it is simulated or has stopped."""

from collections.abc import Callable

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.timer import Timer


def steady_timer(node: Node, seconds: float, callback: Callable[[], None]) -> Timer:
    return node.create_timer(seconds, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def ros_time(node: Node) -> float:
    return float(node.get_clock().now().nanoseconds * 1e-9)
