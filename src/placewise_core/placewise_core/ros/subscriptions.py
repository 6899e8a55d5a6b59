"""Ways to subscribe that keep a busy node current and an idle one cheap."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.subscription import Subscription

LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Received(NamedTuple):
    message: Any
    number: int | None  # as its publisher counts, if the middleware says


def subscribe_in_batches(
    node: Node, kind: type, topic: str, callback: Callable[[list[Received]], None], qos: QoSProfile
) -> Subscription:
    """The callback gets all that is queued. The executor would take one message at a time."""

    def receive(first: Any, info: Mapping[str, Any]) -> None:
        batch = [(first, info)]
        with subscription.handle:
            while len(batch) <= qos.depth and (taken := subscription.handle.take_message(kind, False)):
                batch.append(taken)
        callback([Received(message, about.get("publication_sequence_number")) for message, about in batch])

    # Humble gives a callback no information about its message.
    receiver: Any = receive if hasattr(Subscription, "CallbackType") else partial(receive, info={})
    subscription = node.create_subscription(kind, topic, receiver, qos)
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
