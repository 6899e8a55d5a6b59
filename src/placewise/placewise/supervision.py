"""Starts the three nodes in their own process, and asks them to find the robot."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from subprocess import Popen
from typing import Any

from geometry_msgs.msg import PoseWithCovarianceStamped
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from placewise_core.errors import PlacewiseError
from placewise_core.messages import seconds
from placewise_core.ros import topics
from placewise_msgs.action import Relocalize
from placewise_msgs.msg import LocalizationStatus, PlaceCategory, PoleLandmarks
from placewise_sim.processes import running

PER_FRAME = {
    topics.CATEGORY: PlaceCategory,
    topics.LANDMARKS: PoleLandmarks,
    topics.STATUS: LocalizationStatus,
}
PATIENCE_SECONDS = 180.0
WARM_UP_FRAMES = 5


class Supervisor:
    def __init__(self, robot: Node, nodes: Popen, log: Path) -> None:
        self._robot, self._nodes, self._log = robot, nodes, log
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(robot)
        self.heard: dict[str, dict[float, Any]] = {}  # by topic and stamp
        for topic, kind in (PER_FRAME | {topics.POSE: PoseWithCovarianceStamped}).items():
            self.listen(kind, topic)

    def listen(self, kind: type, topic: str) -> None:
        self.heard[topic] = {}
        self._robot.create_subscription(kind, topic, partial(self._hear, topic), topics.QUEUE)

    def relocalize(self, goal: Relocalize.Goal, on_look: Callable[[Any], None]) -> Relocalize.Result:
        """`on_look` gets the first feedback after each move, and the result if that shows a later view."""
        client = ActionClient(self._robot, Relocalize, topics.RELOCALIZE)
        self._wait(
            lambda: client.server_is_ready() and all(len(self.heard[t]) >= WARM_UP_FRAMES for t in PER_FRAME)
        )
        reports: list[Relocalize.Feedback] = []
        reply = client.send_goal_async(goal, lambda message: reports.append(message.feedback))
        self._wait(reply.done)
        if not reply.result().accepted:
            raise PlacewiseError(f"the planner rejected the goal; see {self._log}")
        ending, last = reply.result().get_result_async(), None
        while reports or not ending.done():
            self._wait(lambda: bool(reports) or ending.done())
            if reports and (report := reports.pop(0)).moves != (last.moves if last else -1):
                on_look(last := report)
        result = ending.result().result
        if not last or last.status.header != result.status.header:
            on_look(result)
        return result

    def output(self, topic: str, status: LocalizationStatus) -> Any:
        """The message on a topic for the same image as the status."""
        stamp = seconds(status.header.stamp)
        self._wait(lambda: stamp in self.heard[topic])
        return self.heard[topic][stamp]

    def _hear(self, topic: str, message: Any) -> None:
        self.heard[topic][seconds(message.header.stamp)] = message

    def _wait(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            if self._nodes.poll() is not None or time.monotonic() > deadline:
                raise PlacewiseError(f"the nodes have stopped answering; see {self._log}")
            self._executor.spin_once(0.05)


@contextmanager
def supervised(robot: Node, map_path: Path, parameters: Mapping[str, object]) -> Iterator[Supervisor]:
    """The nodes' output goes to a log file beside the map."""
    command = [sys.executable, "-m", "placewise", "nodes", "--map", str(map_path), "--ros-args"]
    command += [word for name, value in parameters.items() for word in ("-p", f"{name}:={value}")]
    log = map_path.with_name("nodes.log")
    with running(command, log) as nodes:
        yield Supervisor(robot, nodes, log)


def print_look(report: Relocalize.Feedback | Relocalize.Result, category: PlaceCategory) -> None:
    belief = (
        f"{report.status.state}, {report.status.confidence:.0%} sure of keyframe {report.status.keyframe}"
    )
    print(f"  {report.distance:4.1f} m: {category.category}, {belief}", flush=True)
