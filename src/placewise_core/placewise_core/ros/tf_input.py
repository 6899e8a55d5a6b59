"""Subscribes to a robot's transforms. The busy `tf` is read only while a sensor's frame needs it."""

import math
import time
from collections.abc import Callable
from functools import partial

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from tf2_msgs.msg import TFMessage

from placewise_core.ros.subscriptions import LATCHED, Received, subscribe_in_batches
from placewise_core.ros.topics import STATIC_TRANSFORMS, TRANSFORMS
from placewise_core.transforms import TransformTree

KEPT_SECONDS = 4.0
DISCOVERY_SECONDS, ROUND_SECONDS = 2.0, 0.5  # to find the publishers of `tf`, and to hear each of them
UNNEEDED_SECONDS = 3.0
MOVING = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)


class TransformInput:
    def __init__(self, node: Node, callback: Callable[[], None]) -> None:
        self._node, self._callback = node, callback
        # Nav2 keeps a namespaced robot's transforms in its namespace; tf2 does not.
        self._topics = {
            node.resolve_topic_name(static): node.resolve_topic_name(moving)
            for static, moving in (
                (f"{root}{STATIC_TRANSFORMS}", f"{root}{TRANSFORMS}") for root in ("", "/")
            )
        }
        self._trees = {static: TransformTree(KEPT_SECONDS) for static in self._topics}
        self._static = [
            node.create_subscription(TFMessage, static, partial(self._on_static, static), LATCHED)
            for static in self._topics
        ]
        self._moving: list[Subscription] = []
        self._needed = self._settled = -math.inf  # on the steady clock

    @property
    def tree(self) -> TransformTree:
        """A robot with transforms of its own never takes the global ones, which may be another robot's."""
        return max(self._trees.values(), key=lambda tree: (tree.has_static_links, bool(tree.links)))

    def close(self) -> None:
        for subscription in self._static + self._moving:
            self._node.destroy_subscription(subscription)

    def awaits_static(self) -> bool:
        return any(
            not tree.has_static_links and self._node.count_publishers(name)
            for name, tree in self._trees.items()
        )

    def awaits_joints(self, frame: str, base: str) -> bool:
        """Whether `tf` may yet join the two."""
        self.follow(frame, base)
        is_open = time.monotonic() < self._settled and not self.tree.joins(frame, base)
        return is_open and any(map(self._node.count_publishers, self._topics.values()))

    def follow(self, frame: str, base: str) -> None:
        if not frame or (self.tree.joins(frame, base) and not self.tree.joints(frame, base)):
            return
        self._needed = time.monotonic()
        if not self._moving:
            self._settled = self._needed + DISCOVERY_SECONDS
            self._moving = [
                subscribe_in_batches(self._node, TFMessage, moving, partial(self._on_moving, static), MOVING)
                for static, moving in self._topics.items()
            ]

    def poll(self) -> None:
        while self._moving and time.monotonic() - self._needed > UNNEEDED_SECONDS:
            self._node.destroy_subscription(self._moving.pop())

    def _on_static(self, topic: str, message: TFMessage) -> None:
        self._trees[topic].add(message)

    def _on_moving(self, static_topic: str, batch: list[Received]) -> None:
        self._settled = min(self._settled, time.monotonic() + ROUND_SECONDS)
        for message, _ in batch:
            self._trees[static_topic].add(message, is_static=False)
        self._callback()
