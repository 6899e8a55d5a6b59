"""Feeds the nodes of a process: one subscription, one decode and one trunk pass for each frame."""

from __future__ import annotations

import math
import time
from collections import deque
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, Any

from std_msgs.msg import Header

from placewise_core.cameras import Mount
from placewise_core.decoding import Decoded, decode_message
from placewise_core.errors import ImageError, PlacewiseError
from placewise_core.frames import Frame
from placewise_core.geometry import Pose
from placewise_core.inference.perception import Perception
from placewise_core.messages import seconds
from placewise_core.optics import Optics
from placewise_core.ros.camera import CameraInput
from placewise_core.ros.diagnostics import Diagnostics
from placewise_core.ros.monitor import FrameMonitor
from placewise_core.ros.parameters import DEFAULTS, mount_from
from placewise_core.ros.robot import RobotInput
from placewise_core.ros.timers import steady_timer
from placewise_core.timeline import Timeline
from placewise_core.values import Pole

if TYPE_CHECKING:
    from placewise_core.ros.node import FrameNode

POLL_SECONDS, REPORT_SECONDS = 0.25, 0.9
HELD_SECONDS = 1.5  # for the frame after one from the past
OPTICS_SECONDS = 0.5


class FrameFeed:
    """The first node lends the feed its subscriptions."""

    def __init__(self) -> None:
        self.nodes: list[FrameNode] = []
        self.poles: list[Pole] | None = None  # of the current frame, once a node has detected them
        self.mapped = Optics()  # stands in for what the robot does not say of its camera
        self.local_preset = "default"  # of the localizer, which chooses the trunk for its features
        self._recipe: object = None
        self._inputs: ExitStack | None = None

    @property
    def active(self) -> list[FrameNode]:
        return [node for node in self.nodes if node.is_active]

    def setting(self, name: str) -> Any:
        """A shared parameter, from whichever nodes of the process set it."""
        values = [value for node in self.nodes if (value := node.setting(name)) != DEFAULTS[name]]
        if any(value != values[0] for value in values):
            raise PlacewiseError(f"{name}: nodes in one process share it, but their values differ")
        return values[0] if values else DEFAULTS[name]

    def start(self) -> None:
        """Get ready for the heads of all configured nodes, and only then subscribe."""
        host, heads = self.nodes[0], [head for node in self.nodes for head in node.heads]
        self._mount = mount_from(self.setting("camera_mount"))
        device, threads = self.setting("device"), self.setting("threads")
        models = [(head, head.model.stat().st_mtime_ns) for head in heads]
        if (recipe := (models, device, threads, self.local_preset)) != self._recipe:
            self._perception = Perception(heads, device, threads, preset=self.local_preset)
            self._recipe = recipe
            host.get_logger().info(f"running on {self._perception.device}")
        if self._inputs is None:
            self._subscribe(host)

    def stop_if_unused(self) -> None:
        if self._inputs and not self.active:
            self._inputs.close()
            self._inputs = None

    def _subscribe(self, host: FrameNode) -> None:
        self._timeline = Timeline[tuple[Header, Decoded]]()
        self._reported = 0.0
        self._early, self._patience = deque[Any](maxlen=2), math.inf
        self._inputs = inputs = ExitStack()
        self.robot = inputs.enter_context(
            closing(RobotInput(host, self.setting("base_frame"), self._on_odometry))
        )
        self.camera = inputs.enter_context(closing(CameraInput(host, self._on_image)))
        self._monitor = FrameMonitor(host, self.camera, self.robot)
        self._diagnostics = inputs.enter_context(closing(Diagnostics(host)))
        inputs.callback(host.destroy_timer, steady_timer(host, POLL_SECONDS, self._poll))

    def _on_odometry(self, pose: Pose) -> None:
        for node in self.active:
            node.hear_odometry(pose)

    def _on_image(self, message: Any) -> None:
        """The first frames wait a moment for a calibration or a mount that is on its way."""
        self._early.append(message)
        self._patience = min(self._patience, time.monotonic() + OPTICS_SECONDS)
        self._release()

    def _release(self) -> None:
        if time.monotonic() < self._patience and (self.camera.awaits_info() or self.robot.awaits_frames()):
            return
        while self._early:
            self._decode(self._early.popleft())

    def _decode(self, message: Any) -> None:
        start = time.monotonic()
        try:
            decoded = decode_message(message, reduced=True)
        except ImageError as error:
            self._monitor.count_damage(error)
            return
        self._process(*self._timeline.add(seconds(message.header.stamp), (message.header, decoded)))
        self._monitor.frame_seconds = time.monotonic() - start

    def _process(self, has_jumped: bool, pictures: list[tuple[Header, Decoded]]) -> None:
        for node in self.active if has_jumped else ():
            node.forget()
        for header, (image, size) in pictures:
            stamp, own = seconds(header.stamp), self._mount_of(header.frame_id)
            camera, mount = Optics(self.camera.calibration, own).or_else(self.mapped)
            frame = Frame("", stamp, image, self.robot.odometry.at(stamp), camera, None, mount, None, size)
            features, self.poles = self._perception.see(frame), None
            for node in self.active:
                node.process(header, frame, features)
            self._monitor.processed.tick()

    def _poll(self) -> None:
        self.camera.poll()
        self._release()
        if self.camera.received.silence > HELD_SECONDS:
            self._process(*self._timeline.flush())
        if time.monotonic() - self._reported > REPORT_SECONDS:
            self._reported = time.monotonic()
            own = self._monitor.report(
                self._perception.device, self._timeline.late, self._mount_of(self.camera.frame)
            )
            self._diagnostics.publish([own, *(node.report() for node in self.active)])

    def _mount_of(self, frame: str) -> Mount | None:
        return self._mount or self.robot.mount_of(frame)
