"""Starts real node processes and talks to them over DDS."""

import signal
import subprocess
import time
import uuid
from collections import defaultdict
from pathlib import Path

import pytest
from ament_index_python import get_package_prefix
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import PoseWithCovarianceStamped, Twist
from lifecycle_msgs.srv import ChangeState
from nav_msgs.msg import Odometry
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from placewise_core import serializing
from placewise_core.frames import Frame
from placewise_core.messages import camera_info_beside, nanoseconds
from placewise_core.ros import topics
from placewise_core.ros.conversions import image_message, time_message
from placewise_core.ros.process import ros_context
from placewise_core.ros.subscriptions import LATCHED
from placewise_msgs.msg import LocalizationStatus, PlaceCategory, PoleLandmarks

NODES = topics.NODE_NAMES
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
        self._log = folder / f"{self.namespace[1:]}.log"
        self._log.touch()
        for topic, kind in OUTPUTS.items():
            self.listen(kind, topic)
        self.listen(DiagnosticArray, topics.DIAGNOSTICS)

    def listen(self, kind, topic, qos=200):
        self.probe.create_subscription(kind, topic, self.heard[topic].append, qos)
        return self.heard[topic]

    def diagnosis(self, part):
        """The latest status whose name ends like this."""
        statuses = (s for array in reversed(self.heard[topics.DIAGNOSTICS]) for s in array.status)
        ours = (s for s in statuses if s.name.startswith(self.namespace[1:]) and s.name.endswith(part))
        return next(ours, DiagnosticStatus())

    def figure(self, name):
        return next((float(v.value) for v in self.diagnosis("camera").values if v.key.startswith(name)), 0.0)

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
        for node in self.executor.get_nodes():  # or its publishers would show in later tests
            node.destroy_node()
        self.executor.shutdown()


class Robot:
    """Publishes what a robot's drivers would, a frame at a time."""

    def __init__(self, network, kind=Image, qos=10, stamp=100.0, topic=topics.IMAGE):
        self.network, self.stamp = network, stamp
        self.images = network.probe.create_publisher(kind, topic + "/compressed" * (kind is not Image), qos)
        self._info_topic, self._publishers, self._mount = camera_info_beside(topic), {}, None

    def next_header(self, step=0.25):
        self.stamp += step
        return Header(stamp=time_message(self.stamp), frame_id=serializing.CAMERA_FRAME)

    def describe(self, frame, header):
        """All but the picture."""
        stamp = nanoseconds(header.stamp)
        if frame.mount != self._mount:
            self._mount, links = frame.mount, {("base_link", header.frame_id): frame.mount.matrix(True)}
            self._send(TFMessage, topics.STATIC_TRANSFORMS, serializing.transforms(0, links), LATCHED)
        if frame.odometry:
            self._send(Odometry, topics.ODOMETRY, serializing.odometry(stamp, frame.odometry, "base_link"))
        if frame.camera:
            self._send(CameraInfo, self._info_topic, serializing.camera_info(stamp, frame.camera))

    def publish(self, frame, step=0.25):
        self.describe(frame, self.next_header(step))
        self.images.publish(self.picture(frame))

    def picture(self, frame):
        return image_message(self.next_header(0), frame.image)

    def answers(self, outputs=(topics.STATUS,), seconds=3):
        """To the latest frame; None if one is missing by then."""
        deadline, stamp = time.monotonic() + seconds, time_message(self.stamp)

        def found():
            return [m for topic in outputs for m in self.network.heard[topic][-1:] if m.header.stamp == stamp]

        self.network.wait(lambda: len(found()) == len(outputs) or time.monotonic() > deadline)
        return found() if len(found()) == len(outputs) else None

    def repeat(self, send, outputs=(topics.STATUS,)):
        """Until the nodes have answered."""
        for _ in range(100):
            send()
            if answers := self.answers(outputs, seconds=1):
                return answers
        pytest.fail(self.network.log())

    def show(self, frame, outputs=(topics.STATUS,)):
        return self.repeat(lambda: self.publish(frame), outputs)

    def show_picture(self, image, outputs=tuple(PER_FRAME)):
        return self.show(Frame("", 0, image), outputs)

    def send(self, message, outputs=(topics.STATUS,)):
        def stamped():
            message.header = self.next_header()
            self.images.publish(message)

        return self.repeat(stamped, outputs)

    def drive(self, frames):
        return [self.show(frame)[0] for frame in frames]

    def _send(self, kind, topic, message, qos=10):
        if topic not in self._publishers:
            self._publishers[topic] = publisher = self.network.probe.create_publisher(kind, topic, qos)
            self.network.wait(publisher.get_subscription_count)
            self.network.spin(0.3)  # until the subscriber has found the publisher too
        self._publishers[topic].publish(message.data)
        self.network.spin(0.2 * (qos is LATCHED))


@pytest.fixture
def localizer_node(network, map_file):
    process = network.start("sbow_localizer", map=map_file)
    network.wait(lambda: network.probe.count_subscribers(topics.IMAGE))
    return process


@pytest.fixture
def network(tmp_path):
    with ros_context([]):
        network = Network(tmp_path)
        yield network
        network.close()
    assert "Traceback" not in network.log()
