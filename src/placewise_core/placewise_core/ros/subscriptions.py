"""Ways to subscribe that keep a busy node current and an idle one cheap."""

import time
from collections.abc import Callable
from typing import Any

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.subscription import Subscription

LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def subscribe_in_batches(
    node: Node, kind: type, topic: str, callback: Callable[[list[Any]], None], qos: QoSProfile
) -> Subscription:
    """The callback gets all that is queued. The executor would take one message at a time."""

    def receive(first: Any) -> None:
        batch = [first]
        with subscription.handle:
            while len(batch) <= qos.depth and (taken := subscription.handle.take_message(kind, False)):
                batch.append(taken[0])
        callback(batch)

    subscription = node.create_subscription(kind, topic, receive, qos)
    return subscription


class Resting(MutuallyExclusiveCallbackGroup):
    """After a callback it cannot wake the executor, until something else does so some time later."""

    def __init__(self, seconds: float) -> None:
        super().__init__()
        self._seconds, self._due = seconds, 0.0

    def can_execute(self, entity: Any) -> bool:
        return time.monotonic() >= self._due and super().can_execute(entity)

    def ending_execution(self, entity: Any) -> None:
        self._due = time.monotonic() + self._seconds
        super().ending_execution(entity)
