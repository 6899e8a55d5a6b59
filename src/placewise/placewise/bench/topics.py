"""Through topics: the three nodes in a process of their own, on loopback."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CompressedImage, Image

from placewise.bench.commands import PLACEWISE
from placewise.bench.material import KINDS, QUALITY, SIZES, VGA, Material, Size, enlarged
from placewise.bench.timing import Figure
from placewise_core import serializing
from placewise_core.errors import PlacewiseError
from placewise_core.frames import Frame
from placewise_core.images import encode_jpeg
from placewise_core.messages import seconds
from placewise_core.ros import topics
from placewise_core.ros.process import ros_context
from placewise_msgs.msg import LocalizationStatus
from placewise_sim.isolation import isolate
from placewise_sim.processes import running

FRAME_RATE, CLOCK_RATE = 30, 1000
PATIENCE_SECONDS = 120.0


class Probe(Node):
    """The status is a frame's last output, so its age is that of all three."""

    def __init__(self) -> None:
        super().__init__("placewise_bench")
        self.ages: list[float] = []
        self.frame_times: list[float] = []  # in ms, as the nodes' diagnostics give them
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self)
        self.create_subscription(LocalizationStatus, topics.STATUS, self._on_status, topics.QUEUE)
        self.create_subscription(DiagnosticArray, topics.DIAGNOSTICS, self._on_diagnostics, topics.QUEUE)

    def repeat(
        self, action: Callable[[], None], rate: float, duration: float, until_output: bool = False
    ) -> None:
        self.ages, self.frame_times, start, count = [], [], time.monotonic(), 0
        while count < rate * duration and not (until_output and self.ages):
            action()
            count += 1
            while (left := start + count / rate - time.monotonic()) > 0:
                self._executor.spin_once(left)
        if until_output and not self.ages:
            raise PlacewiseError("the nodes give no output")

    @contextmanager
    def camera(self, frames: list[Frame], size: Size, kind: str) -> Iterator[Callable[[], None]]:
        """A function that publishes the next frame, stamped with the time of its call."""
        pictures = (enlarged(frame, size).image for frame in frames)
        contents = cycle([p if kind == "raw" else encode_jpeg(p, QUALITY) for p in pictures])
        pack: Any = serializing.image if kind == "raw" else serializing.jpeg
        message_type, topic = (Image, topics.IMAGE) if kind == "raw" else (CompressedImage, topics.COMPRESSED)
        publisher = self.create_publisher(message_type, topic, topics.QUEUE)
        yield lambda: publisher.publish(pack(time.time_ns(), next(contents)).data)
        self.destroy_publisher(publisher)

    def _on_status(self, status: LocalizationStatus) -> None:
        self.ages.append(time.time() - seconds(status.header.stamp))

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        values = (value for status in message.status for value in status.values)
        self.frame_times += [float(value.value) for value in values if value.key.startswith("frame time")]


def live(material: Material, keyframes: int, duration: float) -> Iterator[Figure]:
    site, large = material.map_file(), material.map_file(keyframes)
    isolate()
    with ros_context([]):
        probe = Probe()
        with _started(material, probe, site):  # warms the caches
            pass
        with _started(material, probe, site) as (_, start_seconds):
            yield Figure("from starting the nodes to their first output", start_seconds, "s")
            for size in SIZES:
                yield from (_stream(material, probe, size, kind, duration) for kind in KINDS)
        with _started(material, probe, large) as (nodes, start_seconds):
            yield Figure(f"the same with {keyframes:,} keyframes", start_seconds, "s")
            yield _stream(material, probe, VGA, "raw", duration, f", {keyframes:,} keyframes")
            yield Figure(f"resident, {keyframes:,} keyframes", nodes.memory_info().rss / 1e6, "MB")
            yield Figure("idle", _load(nodes, probe, lambda: None, 1, duration), "% of a core")
        with _started(material, probe, site, "--ros-args", "-p", "use_sim_time:=true") as (nodes, _):
            clock = probe.create_publisher(Clock, topics.CLOCK, topics.QUEUE)
            load = _load(
                nodes,
                probe,
                lambda: clock.publish(serializing.clock(time.time_ns()).data),
                CLOCK_RATE,
                duration,
            )
            yield Figure("idle, with a 1 kHz /clock", load, "% of a core")


@contextmanager
def _started(
    material: Material, probe: Probe, site: Path, *arguments: str
) -> Iterator[tuple[psutil.Process, float]]:
    command = [*PLACEWISE, "nodes", "--map", str(site), "--device", material.device, *arguments]
    with ExitStack() as stack:
        with probe.camera(material.frames[:1], VGA, "raw") as publish:
            probe.repeat(lambda: None, 1, 1)  # outputs of earlier nodes may be under way
            start = time.perf_counter()
            process = stack.enter_context(running(command, material.folder / "nodes.log"))
            probe.repeat(publish, FRAME_RATE, PATIENCE_SECONDS, until_output=True)
        yield psutil.Process(process.pid), time.perf_counter() - start


def _stream(
    material: Material, probe: Probe, size: Size, kind: str, duration: float, detail: str = ""
) -> Figure:
    with probe.camera(material.frames, size, kind) as publish:
        probe.repeat(lambda: None, 1, 1)  # until the nodes have found the new camera
        probe.repeat(publish, FRAME_RATE, 1)
        probe.repeat(publish, FRAME_RATE, duration)
    age, frame = 1000 * np.percentile(probe.ages, 95), np.median(probe.frame_times)
    remark = f"95% within {age:.0f} ms, {age / frame:.1f} times a frame's {frame:.0f} ms"
    return Figure(
        f"{size[0]}x{size[1]} {kind} at 30 Hz{detail}", len(probe.ages) / duration, "frames a second", remark
    )


def _load(
    nodes: psutil.Process, probe: Probe, action: Callable[[], None], rate: float, duration: float
) -> float:
    probe.repeat(action, rate, 2)
    nodes.cpu_percent()
    probe.repeat(action, rate, duration)
    return nodes.cpu_percent()
