"""Subscribes to a camera in whichever way it publishes."""

import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

from placewise_core.messages import IMAGE_TYPES
from placewise_core.ros.timers import steady_timer
from placewise_core.ros.topics import IMAGE

POLL_SECONDS = 0.25
SILENCE_SECONDS = 4.0


class ImageSubscription:
    """Keeps only the newest image, and follows the publisher's reliability.

    A reliable subscriber gets nothing from a best-effort camera, and a best-effort one loses most large
    frames from a reliable camera, so neither will do for both.
    """

    def __init__(self, node: Node, callback: Callable[[Any], None]) -> None:
        self._node, self._callback = node, callback
        self._topic = node.resolve_topic_name(IMAGE)
        self._heard = time.monotonic()
        self._choice = self._choose()
        self._subscription = self._subscribe()
        self._timer = steady_timer(node, POLL_SECONDS, self._poll)

    def close(self) -> None:
        self._node.destroy_timer(self._timer)
        self._node.destroy_subscription(self._subscription)

    def _choose(self) -> tuple[str, ReliabilityPolicy]:
        for topic in (self._topic, self._topic + "/compressed"):
            offers = {p.qos_profile.reliability for p in self._node.get_publishers_info_by_topic(topic)}
            if offers:
                return (
                    topic,
                    ReliabilityPolicy.BEST_EFFORT
                    if ReliabilityPolicy.BEST_EFFORT in offers
                    else ReliabilityPolicy.RELIABLE,
                )
        return self._topic, ReliabilityPolicy.RELIABLE

    def _subscribe(self) -> Any:
        topic, reliability = self._choice
        kind = CompressedImage if topic.endswith("/compressed") else Image
        return self._node.create_subscription(
            kind, topic, self._receive, QoSProfile(depth=1, reliability=reliability)
        )

    def _receive(self, message: Any) -> None:
        self._callback(message)
        self._heard = time.monotonic()

    def _poll(self) -> None:
        if (choice := self._choose()) != self._choice:
            self._node.destroy_subscription(self._subscription)
            self._choice = choice
            self._subscription = self._subscribe()
        if time.monotonic() - self._heard > SILENCE_SECONDS:
            self._heard = float("inf")  # one warning for each silence
            topics = [
                name for name, types in self._node.get_topic_names_and_types() if IMAGE_TYPES & set(types)
            ]
            published = ", ".join(name for name in topics if self._node.count_publishers(name)) or "none"
            self._node.get_logger().warning(
                f"no images on {self._topic}; image topics with a publisher: {published}"
            )
