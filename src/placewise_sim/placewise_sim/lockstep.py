"""Gazebo, advanced one camera frame at a time, so that results do not depend on the computer's speed."""

import math
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np
from gz.msgs11 import image_pb2, laserscan_pb2, odometry_pb2, pose_pb2, twist_pb2, world_control_pb2
from gz.transport14 import Node

from placewise_core.frames import Frame
from placewise_core.geometry import Pose
from placewise_core.messages import planar_pose
from placewise_core.scans import Scan
from placewise_sim.gazebo import PATIENCE_SECONDS, Server, gazebo_server
from placewise_sim.readings import image_of, scan_of, stamp_of
from placewise_sim.sdf import CAMERA, STEP_SECONDS, Rig, write_world
from placewise_sim.worlds import WORLDS, Scenery

IMAGE, SCAN, MASK, ODOMETRY, TRUTH = "/camera", "/scan", "/segmentation/labels_map", "/odom", "/ground_truth"


@dataclass(frozen=True)
class Observation:
    frame: Frame  # with odometry and without the truth
    truth: Pose
    scan: Scan | None
    pole_mask: np.ndarray | None


class Simulation:
    def __init__(self, scenery: Scenery, server: Server, rig: Rig) -> None:
        self.scenery, self.period = scenery, 1 / rig.frame_rate
        self._server, self._time, self._node = server, 0.0, Node()
        self._commands = self._node.advertise("/cmd_vel", twist_pb2.Twist)
        kinds = {IMAGE: image_pb2.Image, ODOMETRY: odometry_pb2.Odometry, TRUTH: odometry_pb2.Odometry}
        kinds |= {SCAN: laserscan_pb2.LaserScan} if rig.scan_rate else {}
        kinds |= {MASK: image_pb2.Image} if rig.sees_poles else {}
        self._queues: dict[str, SimpleQueue] = {topic: SimpleQueue() for topic in kinds}
        for topic, kind in kinds.items():
            self._node.subscribe(kind, topic, self._queues[topic].put)

    def warm_up(self) -> None:
        """Sensors start to publish some time after the world starts to run."""
        for _ in range(PATIENCE_SECONDS):
            self._step()
            try:
                self._messages(patience=1.0)
            except Empty:
                continue
            return
        raise self._server.failure("sends no images")

    def advance(self, speed: float = 0.0, turn_rate: float = 0.0) -> Observation:
        command = twist_pb2.Twist()
        command.linear.x, command.angular.z = speed, turn_rate
        self._commands.publish(command)
        self._step()
        try:
            heard = self._messages(PATIENCE_SECONDS)
        except Empty:
            raise self._server.failure("has stopped") from None
        return Observation(
            Frame("", self._time, image_of(heard[IMAGE]), planar_pose(heard[ODOMETRY].pose), CAMERA),
            planar_pose(heard[TRUTH].pose),
            scan_of(heard[SCAN]) if SCAN in heard else None,
            image_of(heard[MASK])[..., 0] > 0 if MASK in heard else None,
        )

    def close(self) -> None:
        for topic in self._queues:
            self._node.unsubscribe(topic)

    def carry_to(self, pose: Pose) -> None:
        carry_robot(self._server, pose)

    def _step(self) -> None:
        steps = round(self.period / STEP_SECONDS)
        self._server.request("control", world_control_pb2.WorldControl(pause=True, multi_step=steps))
        self._time += self.period

    def _messages(self, patience: float) -> dict[str, Any]:
        heard = {}
        for topic, queue in self._queues.items():
            while stamp_of(message := queue.get(timeout=patience)) < self._time - 2.5 * STEP_SECONDS:
                pass
            heard[topic] = message
        return heard


def carry_robot(server: Server, pose: Pose) -> None:
    """Its odometry does not notice."""
    message = pose_pb2.Pose(name="robot")
    message.position.x, message.position.y = pose.x, pose.y
    message.orientation.z, message.orientation.w = math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)
    server.request("set_pose", message)


@contextmanager
def simulation(world: str, seed: int, condition: str, rig: Rig) -> Iterator[Simulation]:
    """The robot stands at the start of the route."""
    with tempfile.TemporaryDirectory() as scratch:
        scenery = WORLDS[world](Path(scratch), seed, condition)
        with gazebo_server(write_world(scenery, scenery.ROUTE.pose_along(0), rig), paused=True) as server:
            running = Simulation(scenery, server, rig)
            try:
                running.warm_up()
                yield running
            finally:
                running.close()
