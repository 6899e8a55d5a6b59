"""Starts the three nodes in their own process, asks them to find a replay robot, and listens."""

import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from geometry_msgs.msg import PoseWithCovarianceStamped
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor

from placewise.demo.story import Stop, Story
from placewise_core.errors import PlacewiseError
from placewise_core.messages import planar_pose, seconds
from placewise_core.recordings.folder import ImageFolder
from placewise_core.ros import topics
from placewise_core.ros.process import ros_context
from placewise_msgs.action import Relocalize
from placewise_msgs.msg import LocalizationStatus, PlaceCategory, PoleLandmarks
from placewise_sim.replay_robot import ReplayRobot

OUTPUTS = {
    topics.CATEGORY: PlaceCategory,
    topics.LANDMARKS: PoleLandmarks,
    topics.STATUS: LocalizationStatus,
    topics.POSE: PoseWithCovarianceStamped,
}
# Nothing can be hit in a recording.
PARAMETERS = ["-p", "allow_blind_moves:=true", "-p", "max_speed:=1.0", "-p", "max_acceleration:=1.5"]
SEARCH_DISTANCE, SEARCH_SECONDS = 20.0, 40.0
PATIENCE_SECONDS = 120.0
WARM_UP_FRAMES = 5


@contextmanager
def _nodes_process(map_path: Path, device: str, log: Path) -> Iterator[subprocess.Popen]:
    command = [sys.executable, "-m", "placewise", "nodes", "--map", str(map_path), "--device", device]
    with log.open("w") as output:
        process = subprocess.Popen([*command, "--ros-args", *PARAMETERS], stdout=output, stderr=output)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


class Drive:
    def __init__(self, recording: ImageFolder, start: int, nodes: subprocess.Popen, log: Path) -> None:
        self._recording, self._nodes, self._log = recording, nodes, log
        self._robot = ReplayRobot(recording, start)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self._robot)
        self._heard: dict[str, dict[float, Any]] = defaultdict(dict)
        for topic, kind in OUTPUTS.items():
            self._robot.create_subscription(kind, topic, partial(self._hear, topic), topics.QUEUE)

    def search(self, on_stop: Callable[[Stop], None]) -> Story:
        client = ActionClient(self._robot, Relocalize, topics.RELOCALIZE)
        per_frame = (topics.CATEGORY, topics.LANDMARKS, topics.STATUS)
        self._wait(
            lambda: client.server_is_ready() and all(len(self._heard[t]) >= WARM_UP_FRAMES for t in per_frame)
        )
        reports: list[Relocalize.Feedback] = []
        goal = Relocalize.Goal(max_distance=SEARCH_DISTANCE, max_time=SEARCH_SECONDS)
        reply = client.send_goal_async(goal, lambda message: reports.append(message.feedback))
        self._wait(reply.done)
        if not reply.result().accepted:
            raise PlacewiseError(f"the planner rejected the goal; see {self._log}")
        ending = reply.result().get_result_async()
        stops: list[Stop] = []
        while reports or not ending.done():
            self._wait(lambda: bool(reports) or ending.done())
            if reports:
                stops.append(self._stop(reports.pop(0)))
                on_stop(stops[-1])
        result = ending.result().result
        if not stops or stops[-1].status.header != result.status.header:
            stops.append(self._stop(result))
            on_stop(stops[-1])
        pose = planar_pose(self._output(topics.POSE, result.status).pose.pose) if result.localized else None
        return Story(stops, result.message, pose)

    def _hear(self, topic: str, message: Any) -> None:
        self._heard[topic][seconds(message.header.stamp)] = message

    def _output(self, topic: str, status: LocalizationStatus) -> Any:
        """The message on a topic for the same image as the status."""
        stamp = seconds(status.header.stamp)
        self._wait(lambda: stamp in self._heard[topic])
        return self._heard[topic][stamp]

    def _stop(self, report: Relocalize.Feedback | Relocalize.Result) -> Stop:
        shown = self._robot.shown[seconds(report.status.header.stamp)]
        category, landmarks = (
            self._output(topic, report.status) for topic in (topics.CATEGORY, topics.LANDMARKS)
        )
        return Stop(
            report.distance,
            self._recording[shown],
            self._recording.poses[shown],
            category,
            landmarks,
            report.status,
        )

    def _wait(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            if self._nodes.poll() is not None or time.monotonic() > deadline:
                raise PlacewiseError(f"the nodes have stopped answering; see {self._log}")
            self._executor.spin_once(0.05)


def drive(
    map_path: Path, recording: ImageFolder, start: int, device: str, on_stop: Callable[[Stop], None]
) -> Story:
    log = map_path.with_name("nodes.log")
    with _nodes_process(map_path, device, log) as nodes, ros_context([]):
        return Drive(recording, start, nodes, log).search(on_stop)
