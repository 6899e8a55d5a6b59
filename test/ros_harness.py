"""Starts real node processes and talks to them over DDS."""

import signal
import subprocess
import time
import uuid
from collections import defaultdict
from pathlib import Path

import pytest
from ament_index_python import get_package_prefix
from geometry_msgs.msg import PoseWithCovarianceStamped, Twist
from lifecycle_msgs.srv import ChangeState
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from placewise_core.ros import topics
from placewise_core.ros.process import ros_context
from placewise_msgs.msg import LocalizationStatus, PlaceCategory, PoleLandmarks

NODES = ("wbn_place_categorizer", "pole_nbv_planner", "sbow_localizer")
PER_FRAME = {
    topics.CATEGORY: PlaceCategory,
    topics.LANDMARKS: PoleLandmarks,
    topics.STATUS: LocalizationStatus,
}
OUTPUTS = PER_FRAME | {topics.POSE: PoseWithCovarianceStamped, topics.VELOCITY: Twist}


class Network:
    """A namespace of its own, with a probe that records every output in it."""

    def __init__(self, folder):
        self.namespace = f"/robot_{uuid.uuid4().hex[:8]}"
        self.probe = Node("probe", namespace=self.namespace)
        self.executor = SingleThreadedExecutor()
        self.executor.add_node(self.probe)
        self.heard = defaultdict(list)
        self.processes = []
        self._log = folder / "nodes.log"
        for topic, kind in OUTPUTS.items():
            self.probe.create_subscription(kind, topic, self.heard[topic].append, 200)

    def start(self, package, *arguments, **parameters):
        """Run the executable that a launch file would."""
        command = [Path(get_package_prefix(package)) / "lib" / package / package, *map(str, arguments)]
        command += ["--ros-args", "-r", f"__ns:={self.namespace}"]
        for name, value in parameters.items():
            command += ["-p", f"{name}:={value}"]
        with self._log.open("a") as log:
            self.processes.append(subprocess.Popen(command, stdout=log, stderr=log))
        return self.processes[-1]

    def log(self):
        return self._log.read_text()

    def wait(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, self.log()
            self.executor.spin_once(0.02)

    def spin(self, seconds):
        deadline = time.monotonic() + seconds
        self.wait(lambda: time.monotonic() > deadline)

    def result(self, future):
        self.wait(future.done)
        return future.result()

    def call(self, kind, name, request):
        client = self.probe.create_client(kind, name)
        self.wait(client.service_is_ready)
        return self.result(client.call_async(request))

    def transition(self, node, label):
        request = ChangeState.Request()
        request.transition.label = label
        return self.call(ChangeState, f"{node}/change_state", request).success

    def close(self):
        for process in self.processes:
            process.send_signal(signal.SIGINT)
        for process in self.processes:
            process.wait(30)
        self.executor.shutdown()


@pytest.fixture
def network(tmp_path):
    with ros_context([]):
        network = Network(tmp_path)
        yield network
        network.close()
    assert "Traceback" not in network.log()
