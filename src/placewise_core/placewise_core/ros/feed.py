"""Feeds the nodes of a process: one subscription, one decode and one trunk pass for each frame."""

from __future__ import annotations

from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo

from placewise_core.errors import ImageError
from placewise_core.frames import Frame
from placewise_core.geometry import Camera
from placewise_core.images import decode_message
from placewise_core.inference.perception import Perception
from placewise_core.messages import camera_from_info, planar_pose, seconds
from placewise_core.odometry import OdometryTrack
from placewise_core.ros.image_subscription import ImageSubscription
from placewise_core.ros.topics import CAMERA_INFO, ODOMETRY
from placewise_core.values import Pole

if TYPE_CHECKING:
    from placewise_core.ros.node import FrameNode

LATE_SECONDS = 1.0  # a stamp further back than this means that the clock has jumped
ODOMETRY_SECONDS = 2.0


class FrameFeed:
    """The first node lends the feed its subscriptions and its `device` and `threads` parameters."""

    def __init__(self) -> None:
        self.nodes: list[FrameNode] = []
        self.poles: list[Pole] | None = None  # of the current frame, once a node has detected them
        self._perception: Perception | None = None
        self._recipe: object = None
        self._subscriptions: ExitStack | None = None
        self._odometry = OdometryTrack(ODOMETRY_SECONDS)
        self._camera: Camera | None = None
        self._last_stamp = 0.0
        self._skipped = 0

    def start(self) -> None:
        """Get ready for the heads of all configured nodes, and only then subscribe."""
        host = self.nodes[0]
        heads = [head for node in self.nodes for head in node.heads]
        device, threads = host.setting("device"), host.setting("threads")
        recipe = ([(head, head.model.stat().st_mtime_ns) for head in heads], device, threads)
        if recipe != self._recipe:
            self._perception, self._recipe = Perception(heads, device, threads), recipe
            host.get_logger().info(f"running on {self._perception.device}")
        if self._subscriptions is None:
            self._subscriptions = ExitStack()
            for kind, topic, callback in (
                (Odometry, ODOMETRY, self._on_odometry),
                (CameraInfo, CAMERA_INFO, self._on_info),
            ):
                subscription = host.create_subscription(kind, topic, callback, qos_profile_sensor_data)
                self._subscriptions.callback(host.destroy_subscription, subscription)
            self._subscriptions.callback(ImageSubscription(host, self._on_image).close)

    def stop_if_unused(self) -> None:
        if self._subscriptions and not any(node.is_active for node in self.nodes):
            self._subscriptions.close()
            self._subscriptions = None

    def _on_odometry(self, message: Odometry) -> None:
        self._odometry.add(seconds(message.header.stamp), planar_pose(message.pose.pose))

    def _on_info(self, message: CameraInfo) -> None:
        self._camera = camera_from_info(message)

    def _on_image(self, message: Any) -> None:
        nodes = [node for node in self.nodes if node.is_active]
        stamp = seconds(message.header.stamp)
        if self._perception is None or 0 < self._last_stamp - stamp <= LATE_SECONDS:
            return
        try:
            image = decode_message(message)
        except ImageError as error:
            self._skipped += 1
            self.nodes[0].get_logger().warning(
                f"skipped frame {self._skipped}: {error}", throttle_duration_sec=5
            )
            return
        if stamp < self._last_stamp:
            for node in nodes:
                node.forget()
        self._last_stamp = stamp
        frame = Frame("", stamp, image, self._odometry.at(stamp), self._camera)
        features, self.poles = self._perception(image), None
        for node in nodes:
            node.process(message.header, frame, features)
