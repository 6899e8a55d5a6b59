"""Plays a recording on topics."""

import time
from collections.abc import Iterator
from importlib import import_module
from itertools import chain, islice

from rclpy.node import Node
from rclpy.publisher import Publisher

from placewise_core import serializing
from placewise_core.recordings.stream import Message
from placewise_core.ros import topics
from placewise_core.ros.subscriptions import LATCHED

SUBSCRIBER_PATIENCE = 15.0  # seconds; nodes started at the same moment may still be loading
DISCOVERY_SECONDS, DELIVERY_SECONDS = 1.0, 0.5
LONGEST_PAUSE = 2.0  # COLD has gaps of minutes
CLOCK_STEP = 5_000_000  # nanoseconds
PREVIEWED_MESSAGES = 2000
PICTURES = (topics.IMAGE, topics.COMPRESSED)


class Player:
    def __init__(self, node: Node, rate: float, fps: float | None) -> None:
        self._node, self._rate, self._fps = node, rate, fps
        self._publishers: dict[str, Publisher] = {}
        self._has_waited = False

    def play(self, messages: Iterator[Message]) -> None:
        opening = list(islice(_until_picture(messages), PREVIEWED_MESSAGES))
        self._await_subscribers([Message(0, topics.CLOCK, serializing.clock(0)), *opening])
        due, previous, ticked = time.monotonic(), opening[0].time, -CLOCK_STEP
        for message in chain(opening, messages):
            if not self._fps:
                due += min(max(message.time - previous, 0) * 1e-9 / self._rate, LONGEST_PAUSE)
            due, previous = max(due, time.monotonic() - 0.01), message.time  # no burst makes up for a delay
            time.sleep(max(due - time.monotonic(), 0))
            if abs(message.time - ticked) >= CLOCK_STEP:
                ticked = message.time
                self._publishers[topics.CLOCK].publish(serializing.clock(ticked).data)
            self._publisher(message).publish(message.content.data)
            if self._fps and message.topic in PICTURES:
                due += 1 / self._fps

    def close(self) -> None:
        time.sleep(DELIVERY_SECONDS)

    def _publisher(self, message: Message) -> Publisher:
        if message.topic not in self._publishers:
            package, _, name = message.content.kind.split("/")
            qos = LATCHED if message.topic == topics.STATIC_TRANSFORMS else topics.QUEUE
            kind = getattr(import_module(f"{package}.msg"), name)
            self._publishers[message.topic] = self._node.create_publisher(kind, message.topic, qos)
        return self._publishers[message.topic]

    def _await_subscribers(self, opening: list[Message]) -> None:
        *_, images = map(self._publisher, opening)
        if self._has_waited:
            return
        self._has_waited, deadline = True, time.monotonic() + SUBSCRIBER_PATIENCE
        self._node.get_logger().info(
            f"waiting up to {SUBSCRIBER_PATIENCE:.0f} s for a subscriber to {images.topic_name}"
        )
        while not images.get_subscription_count() and time.monotonic() < deadline:
            time.sleep(0.05)
        time.sleep(DISCOVERY_SECONDS)  # for the other subscribers


def _until_picture(messages: Iterator[Message]) -> Iterator[Message]:
    for message in messages:
        yield message
        if message.topic in PICTURES:
            return
