"""Counts what becomes of a camera's frames, and sums that up for diagnostics."""

import time
from collections.abc import Iterator, Mapping, Sequence

from rclpy.node import Node

from placewise_core.cameras import Mount
from placewise_core.errors import ImageError
from placewise_core.meter import Meter
from placewise_core.ros.camera import CameraInput
from placewise_core.ros.diagnostics import Report
from placewise_core.ros.health import OPTIONAL, PATIENCE_SECONDS, Problem, sensor_problems
from placewise_core.ros.robot import RobotInput

LEAST_RATE = 5.0  # frames a second that the planner needs to move smoothly
LOAD_REMEDY = "use a GPU, more threads or one process"


class FrameMonitor:
    def __init__(self, node: Node, camera: CameraInput, robot: RobotInput) -> None:
        self._processed, self._frame_seconds = Meter(), 0.0
        self._node, self._camera, self._robot = node, camera, robot
        self._damaged, self._damage = Meter(), ""

    def count_frame(self, started: float) -> None:
        self._processed.tick()
        self._frame_seconds = time.monotonic() - started

    def count_damage(self, error: ImageError) -> None:
        self._damaged.tick()
        self._damage = f"skipped frame {self._damaged.count}: {error}"

    def report(
        self, needs: Mapping[Node, Sequence[str]], device: str, late_frames: int, mount: Mount | None
    ) -> Report:
        """A problem with an optional input goes to the first node that needs it, any other to the last."""
        figures = {
            "topic": self._camera.choice[0],
            "device": device,
            "camera rate (Hz)": round(self._camera.sent_rate(), 1),
            "received rate (Hz)": round(self._camera.received.rate, 1),
            "processed rate (Hz)": round(self._processed.rate, 1),
            "frame time (ms)": round(1000 * self._frame_seconds, 1),
            "damaged frames": self._damaged.count,
            "late frames": late_frames,
        }
        speakers = {subject: node for node in reversed(list(needs)) for subject in needs[node]}
        problems = [each for each in self._problems(mount) if each[0] in speakers or each[0] not in OPTIONAL]
        return Report(list(needs)[-1], "camera", figures, problems, speakers)

    def _problems(self, mount: Mount | None) -> Iterator[Problem]:
        yield from sensor_problems(self._node, self._camera, self._robot, mount)
        if self._damaged.silence < PATIENCE_SECONDS:
            yield "damage", self._damage
        elif (rate := self._processed.rate) < min(LEAST_RATE, self._camera.received.rate / 2):
            yield "load", f"only {rate:.1f} frames a second are processed: {LOAD_REMEDY}"
