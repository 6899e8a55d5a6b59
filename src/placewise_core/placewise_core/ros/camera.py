"""Subscribes to a camera in whichever way it publishes."""

import time
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from placewise_core.cameras import Camera
from placewise_core.messages import IMAGE_TYPES, camera_from_info, camera_info_beside, seconds
from placewise_core.meter import Meter
from placewise_core.ros.sources import SourceFilter
from placewise_core.ros.subscriptions import LATCHED, Received, subscribe_in_batches
from placewise_core.ros.topics import CAMERA_INFO, IMAGE, PLAYER

DEPTH = 8  # so that frames are counted even if they are dropped
RECENT_STAMPS, RECENT_INFOS = 30, 8
PLAYERS = {PLAYER, "rosbag2_player"}


class CameraInput:
    """Follows the publisher's type and reliability, for which its owner calls `poll`.

    A reliable subscriber gets nothing from a best-effort camera, and a best-effort one loses large
    frames from a reliable camera, so neither will do for both.
    """

    def __init__(self, node: Node, callback: Callable[[float], None]) -> None:
        """The callback learns that images have come, and the stamp of the last."""
        self.waiting: deque[Any] = deque(maxlen=2)  # those that no newer one follows
        self.started, self.received, self.described = time.monotonic(), Meter(), Meter()
        self.calibration: Camera | None = None
        self.sources = SourceFilter(lambda: node.count_publishers(self.choice[0]))
        self._infos_heard: deque[CameraInfo] = deque(maxlen=RECENT_INFOS)
        self.stamps: deque[float] = deque(maxlen=RECENT_STAMPS)
        self.frame = ""
        self._node, self._callback = node, callback
        self.topic = node.resolve_topic_name(IMAGE)
        self.info_topic = node.resolve_topic_name(CAMERA_INFO)
        if self.info_topic == node.resolve_topic_name(CAMERA_INFO, only_expand=True):
            self.info_topic = camera_info_beside(self.topic)
        self.choice = self._choose()
        self._is_latched = False
        self._infos = self._subscribe_to_info()
        self._images = self._subscribe()  # last, so that an image is taken after what describes it

    def close(self) -> None:
        self._node.destroy_subscription(self._images)
        self._node.destroy_subscription(self._infos)

    def poll(self) -> None:
        offers = {p.qos_profile.durability for p in self._node.get_publishers_info_by_topic(self.info_topic)}
        is_latched = offers == {DurabilityPolicy.TRANSIENT_LOCAL}
        if is_latched != self._is_latched:  # such a driver may have sent its only camera info already
            self._node.destroy_subscription(self._infos)
            self._is_latched = is_latched
            self._infos = self._subscribe_to_info()
        if (choice := self._choose()) != self.choice:
            self._node.destroy_subscription(self._images)
            self.choice = choice
            self._images = self._subscribe()

    def awaits_info(self) -> bool:
        return not self.described.count and self._node.count_publishers(self.info_topic) > 0

    def is_replay(self) -> bool:
        return any(p.node_name in PLAYERS for p in self._node.get_publishers_info_by_topic(self.choice[0]))

    def sent_rate(self) -> float:
        """The camera's own. Its small camera info gets through, and so do some frames that are neighbours."""
        gaps = np.diff(self.stamps)
        if self.described.rate or len(gaps) < 5 or gaps.min() <= 0:
            return max(self.described.rate, self.received.rate)
        return self.received.rate * float(np.mean(gaps) / np.percentile(gaps, 20))

    def _choose(self) -> tuple[str, type, ReliabilityPolicy]:
        for topic in (self.topic, f"{self.topic}/compressed"):
            offers = [
                p for p in self._node.get_publishers_info_by_topic(topic) if p.topic_type in IMAGE_TYPES
            ]
            if offers:
                is_lossy = any(p.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for p in offers)
                kind = CompressedImage if "Compressed" in offers[0].topic_type else Image
                return topic, kind, ReliabilityPolicy.BEST_EFFORT if is_lossy else ReliabilityPolicy.RELIABLE
        kind = CompressedImage if self.topic.endswith("/compressed") else Image
        return self.topic, kind, ReliabilityPolicy.RELIABLE

    def _subscribe(self) -> Any:
        topic, kind, reliability = self.choice
        qos = QoSProfile(depth=DEPTH, reliability=reliability)
        return subscribe_in_batches(self._node, kind, topic, self._on_images, qos)

    def _subscribe_to_info(self) -> Any:
        lossy = QoSProfile(depth=4 * DEPTH, reliability=ReliabilityPolicy.BEST_EFFORT)
        qos = LATCHED if self._is_latched else lossy
        return subscribe_in_batches(self._node, CameraInfo, self.info_topic, self._on_infos, qos)

    def _on_images(self, batch: list[Received]) -> None:
        self.received.tick(len(batch))
        messages = [
            message for message, number in batch if self.sources.accepts(message.header.frame_id, number)
        ]
        for message in messages:
            self.stamps.append(stamp := seconds(message.header.stamp))
            while self.waiting and seconds(self.waiting[-1].header.stamp) <= stamp:
                self.waiting.pop()
            self.waiting.append(message)
        if messages:
            self.frame = messages[-1].header.frame_id
            self._choose_calibration()
            self._callback(stamp)

    def _on_infos(self, batch: list[Received]) -> None:
        self.described.tick(len(batch))
        self._infos_heard.extend(info for info, _ in batch)
        self._choose_calibration()

    def _choose_calibration(self) -> None:
        """The newest. Where two cameras share the topics, only one with an image's header is sure to fit."""
        for info in reversed(self._infos_heard):
            is_own = info.header.frame_id == self.frame and seconds(info.header.stamp) in self.stamps
            if is_own or not (self.calibration and self.sources.has_others):
                self.calibration = camera_from_info(info, self.topic)
                return
