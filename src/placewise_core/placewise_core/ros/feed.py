"""Feeds the nodes of a process: one subscription, one decode and one trunk pass for each frame."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, Any

from std_msgs.msg import Header

from placewise_core.decoding import Decoded, decode_message
from placewise_core.errors import ImageError, PlacewiseError
from placewise_core.frames import Frame
from placewise_core.geometry import Pose
from placewise_core.inference.perception import Perception
from placewise_core.messages import seconds
from placewise_core.meter import Meter
from placewise_core.optics import Optics
from placewise_core.ros.camera import CameraInput
from placewise_core.ros.diagnostics import Diagnostics, Report
from placewise_core.ros.health import PATIENCE_SECONDS, Problem, sensor_problems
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
LEAST_RATE = 5.0  # frames a second that the planner needs to move smoothly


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
        recipe = (
            [(head, head.model.stat().st_mtime_ns) for head in heads],
            device,
            threads,
            self.local_preset,
        )
        if recipe != self._recipe:
            self._perception, self._recipe = (
                Perception(heads, device, threads, preset=self.local_preset),
                recipe,
            )
            host.get_logger().info(f"running on {self._perception.device}")
        if self._inputs is None:
            self._subscribe(host)

    def stop_if_unused(self) -> None:
        if self._inputs and not self.active:
            self._inputs.close()
            self._inputs = None

    def _subscribe(self, host: FrameNode) -> None:
        self._timeline = Timeline[tuple[Header, Decoded]]()
        self._processed, self._damaged, self._damage, self._seconds, self._reported = (
            Meter(),
            Meter(),
            "",
            0.0,
            0.0,
        )
        self._early, self._patience = deque[Any](maxlen=2), math.inf
        self._inputs = inputs = ExitStack()
        self.robot = inputs.enter_context(
            closing(RobotInput(host, self.setting("base_frame"), self._on_odometry))
        )
        self.camera = inputs.enter_context(closing(CameraInput(host, self._on_image)))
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
            self._damaged.tick()
            self._damage = f"skipped frame {self._damaged.count}: {error}"
            return
        self._process(*self._timeline.add(seconds(message.header.stamp), (message.header, decoded)))
        self._seconds = time.monotonic() - start

    def _process(self, has_jumped: bool, pictures: list[tuple[Header, Decoded]]) -> None:
        for node in self.active if has_jumped else ():
            node.forget()
        for header, (image, size) in pictures:
            stamp, own = seconds(header.stamp), self._mount or self.robot.mount_of(header.frame_id)
            camera, mount = Optics(self.camera.calibration, own).or_else(self.mapped)
            frame = Frame("", stamp, image, self.robot.odometry.at(stamp), camera, None, mount, None, size)
            features, self.poles = self._perception.see(frame), None
            for node in self.active:
                node.process(header, frame, features)
            self._processed.tick()

    def _poll(self) -> None:
        self.camera.poll()
        self._release()
        if self.camera.received.silence > HELD_SECONDS:
            self._process(*self._timeline.flush())
        if time.monotonic() - self._reported > REPORT_SECONDS:
            self._reported = time.monotonic()
            own = Report(self.nodes[0], "camera", self._figures(), self._problems())
            self._diagnostics.publish([own, *(node.report() for node in self.active)])

    def _figures(self) -> dict[str, object]:
        return {
            "topic": self.camera.choice[0],
            "device": self._perception.device,
            "camera rate (Hz)": round(self.camera.sent_rate(), 1),
            "received rate (Hz)": round(self.camera.received.rate, 1),
            "processed rate (Hz)": round(self._processed.rate, 1),
            "frame time (ms)": round(1000 * self._seconds, 1),
            "damaged frames": self._damaged.count,
            "late frames": self._timeline.late,
        }

    def _problems(self) -> Iterator[Problem]:
        mount = self._mount or self.robot.mount_of(self.camera.frame)
        yield from sensor_problems(self.nodes[0], self.camera, self.robot, mount)
        if self._damaged.silence < PATIENCE_SECONDS:
            yield "damage", self._damage
        elif (rate := self._processed.rate) < min(LEAST_RATE, self.camera.received.rate / 2):
            yield (
                "load",
                f"only {rate:.1f} frames a second are processed: use a GPU, more threads or one process",
            )
