"""Plays a recording on topics."""

import time

from rclpy.node import Node
from rosgraph_msgs.msg import Clock

from placewise_core.recordings import Recording
from placewise_core.ros.conversions import time_message
from placewise_core.ros.sensors import SensorPublisher
from placewise_core.ros.topics import QUEUE

SUBSCRIBER_PATIENCE = 15.0  # seconds; nodes started at the same moment may still be loading
DISCOVERY_SECONDS = 1.0
DELIVERY_SECONDS = 0.5


def play(node: Node, recording: Recording, fps: float | None) -> None:
    sensors = SensorPublisher(node)
    clock = node.create_publisher(Clock, "/clock", QUEUE)
    deadline = time.monotonic() + SUBSCRIBER_PATIENCE
    node.get_logger().info(
        f"waiting up to {SUBSCRIBER_PATIENCE:.0f} s for a subscriber to {sensors.images.topic_name}"
    )
    while not sensors.images.get_subscription_count() and time.monotonic() < deadline:
        time.sleep(0.05)
    time.sleep(DISCOVERY_SECONDS)  # for the other subscribers

    due, previous = time.monotonic(), None
    for frame in recording.with_progress():
        if previous is not None:
            due += 1 / fps if fps else max(frame.stamp - previous, 0)
        due = max(due, time.monotonic())  # a delay is not made up for with a burst
        time.sleep(max(due - time.monotonic(), 0))
        stamp, previous = time_message(frame.stamp), frame.stamp
        clock.publish(Clock(clock=stamp))
        if frame.odometry:
            sensors.publish_odometry(stamp, frame.odometry)
        sensors.publish_picture(stamp, frame)
    time.sleep(DELIVERY_SECONDS)
