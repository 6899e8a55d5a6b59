"""Feeds the nodes of a process: one subscription, one decode and one trunk pass for each frame."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from rclpy.node import Node

from placewise_core.cameras import Mount
from placewise_core.errors import ImageError, PlacewiseError
from placewise_core.geometry import Pose
from placewise_core.inference.perception import Perception
from placewise_core.messages import seconds
from placewise_core.optics import Optics
from placewise_core.ros.background import Background
from placewise_core.ros.camera import CameraInput
from placewise_core.ros.diagnostics import Diagnostics, ProblemLog
from placewise_core.ros.monitor import FrameMonitor
from placewise_core.ros.parameters import DEFAULTS, mount_from
from placewise_core.ros.robot import RobotInput
from placewise_core.ros.timers import steady_timer
from placewise_core.ros.viewer import Viewer, Views
from placewise_core.values import Pole

if TYPE_CHECKING:
    from placewise_core.ros.node import FrameNode

POLL_SECONDS, REPORT_SECONDS = 0.25, 0.9
HELD_SECONDS = 1.5  # for the frame after one from the past
OPTICS_SECONDS, JOINT_SECONDS = 0.5, 0.25


class FrameFeed:
    """The first node lends the feed its subscriptions."""

    def __init__(self) -> None:
        self.nodes: list[FrameNode] = []
        self.poles: list[Pole] | None = None  # of the current frame, once a node has detected them
        self.mapped = Optics()  # stands in for what the robot does not say of its camera
        self.local_preset = "default"  # of the localizer, which chooses the trunk for its features
        self.problem_log = ProblemLog()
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

    @contextmanager
    def holding_still(self) -> Iterator[None]:
        """For work that may take seconds, during which no sensor is heard."""
        for node in self.nodes:
            node.hold(True)
        try:
            yield
        finally:
            for node in self.nodes:
                node.hold(False)

    def start(self) -> None:
        """Get ready for the heads of all configured nodes, and only then subscribe."""
        host, heads = self.nodes[0], [head for node in self.nodes for head in node.heads]
        self._mount = mount_from(self.setting("camera_mount"))
        device, threads = self.setting("device"), self.setting("threads")
        models = [(head, head.model.stat().st_mtime_ns) for head in heads]
        if (recipe := (models, device, threads, self.local_preset)) != self._recipe:
            if self._inputs:  # the frame under way would lack the new heads' outputs
                self._background.abandon()
            self._perception = Perception(heads, device, threads, preset=self.local_preset)
            self._recipe = recipe
            self.nodes[-1].get_logger().info(f"running on {self._perception.device}")
        if self._inputs is None:
            self._subscribe(host)

    def stop_if_unused(self) -> None:
        if self._inputs and not self.active:
            self._inputs.close()
            self._inputs = None

    def _subscribe(self, host: FrameNode) -> None:
        self._viewer, self._reported, self._patience = Viewer(), 0.0, math.inf
        self._next: tuple[Any, float] | None = None  # an image, and until when it waits for its joints
        self._last_mount: Mount | None = None
        self._inputs = inputs = ExitStack()
        self._background: Background[Views] = inputs.enter_context(closing(Background(host, self._on_views)))
        self.robot = inputs.enter_context(
            closing(RobotInput(host, self.setting("base_frame"), self._on_odometry, self._start_next))
        )
        self.camera = inputs.enter_context(closing(CameraInput(host, self._on_images)))
        self._monitor = FrameMonitor(host, self.camera, self.robot)
        self._diagnostics = inputs.enter_context(closing(Diagnostics(host, self.problem_log)))
        inputs.callback(host.destroy_timer, steady_timer(host, POLL_SECONDS, self._poll))

    def _on_odometry(self, pose: Pose, stamp: float) -> None:
        for node in self.active:
            node.hear_odometry(pose, stamp)

    def _on_images(self, stamp: float) -> None:
        for node in self.active:
            node.hear_camera(stamp)
        self._patience = min(self._patience, time.monotonic() + OPTICS_SECONDS)
        self._start_next()

    def _start_next(self) -> None:
        while not self._background.is_busy and (
            self._next or (self.camera.waiting and not self._awaits_optics())
        ):
            message, deadline = self._next or (
                self.camera.waiting.popleft(),
                time.monotonic() + JOINT_SECONDS,
            )
            frame, self._next = message.header.frame_id, None
            mount = self._mount_of(frame, seconds(message.header.stamp))
            if mount or not self.robot.is_on_joint(frame):
                self._last_mount = mount
                optics = Optics(self.camera.calibration, mount).or_else(self.mapped)
                self._background.start(partial(self._viewer.see, self._perception, message, optics))
            elif time.monotonic() < deadline:
                self._next = message, deadline
                return
            else:
                self._last_mount = None

    def _awaits_optics(self) -> bool:
        """The first frames wait a moment for a calibration or a mount that is on its way."""
        tf = self.robot.tf
        if time.monotonic() < self._patience and (self.camera.awaits_info() or tf.awaits_static()):
            return True
        return not self._mount and tf.awaits_joints(self.camera.frame, self.robot.base)

    def _on_views(self, job: Future[Views]) -> None:
        self._start_next()  # it overlaps the nodes' work on this frame
        try:
            views = job.result()
        except ImageError as error:
            self._monitor.count_damage(error)
            return
        for node in self.active if views.has_jumped else ():
            node.forget()
        for header, seen, features in views.frames:
            frame, self.poles = replace(seen, odometry=self.robot.odometry.at(seen.stamp)), None
            for node in self.active:
                node.process(header, frame, features)
            self._monitor.count_frame(views.started)

    def _poll(self) -> None:
        self.camera.poll()
        self.robot.tf.poll()
        self._start_next()
        is_quiet = self.camera.received.silence > HELD_SECONDS and not self._background.is_busy
        if is_quiet and self._viewer.timeline.is_far_back():
            self._background.start(partial(self._viewer.flush, self._perception))
        if time.monotonic() - self._reported > REPORT_SECONDS:
            self._reported = time.monotonic()
            needs: dict[Node, Sequence[str]] = {node: node.NEEDS for node in self.active}
            late = self._viewer.timeline.late
            own = self._monitor.report(needs, self._perception.device, late, self._last_mount)
            self._diagnostics.publish([own, *(node.report() for node in self.active)])

    def _mount_of(self, frame: str, stamp: float) -> Mount | None:
        return self._mount or self.robot.mount_of(frame, stamp)
