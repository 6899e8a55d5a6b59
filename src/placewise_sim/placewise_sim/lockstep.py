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
from placewise_sim.gazebo import PATIENCE_SECONDS, Server, gazebo_server
from placewise_sim.readings import (
    COMMANDS,
    IMAGE,
    MASK,
    ODOMETRY,
    SCAN,
    TRUTH,
    drive_command,
    image_of,
    scan_of,
    stamp_of,
)
from placewise_sim.sdf import CAMERA, STEP_SECONDS, Rig, write_world
from placewise_sim.worlds import WORLDS, Scenery

BRAKING_SECONDS = 0.5


@dataclass(frozen=True)
class Observation:
    frame: Frame  # with odometry and scan, and without the truth
    truth: Pose
    pole_mask: np.ndarray | None


class Simulation:
    def __init__(self, scenery: Scenery, server: Server, rig: Rig) -> None:
        self.scenery, self.period = scenery, 1 / rig.frame_rate
        self._server, self._time, self._node = server, 0.0, Node()
        self._is_moving = False
        self._commands = self._node.advertise(COMMANDS, twist_pb2.Twist)
        kinds = {IMAGE: image_pb2.Image, ODOMETRY: odometry_pb2.Odometry, TRUTH: odometry_pb2.Odometry}
        kinds |= {SCAN: laserscan_pb2.LaserScan} if rig.scan_rate else {}
        kinds |= {MASK: image_pb2.Image} if rig.sees_poles else {}
        self._queues: dict[str, SimpleQueue] = {topic: SimpleQueue() for topic in kinds}
        for topic, kind in kinds.items():
            self._node.subscribe(kind, topic, self._queues[topic].put)

    def warm_up(self) -> None:
        """Sensors start to publish some time after the world starts to run."""
        for patience in range(1, math.isqrt(2 * PATIENCE_SECONDS) + 1):
            self._step()
            try:
                self._messages(patience)
            except Empty:
                continue
            return
        raise self._server.failure("sends no images")

    def advance(self, speed: float = 0.0, turn_rate: float = 0.0) -> Observation:
        self._commands.publish(drive_command(speed, turn_rate))
        self._is_moving = bool(speed or turn_rate)
        self._step()
        try:
            heard = self._messages(PATIENCE_SECONDS)
        except Empty:
            raise self._server.failure("has stopped") from None
        odometry, scan = planar_pose(heard[ODOMETRY].pose), scan_of(heard[SCAN]) if SCAN in heard else None
        return Observation(
            Frame("", self._time, image_of(heard[IMAGE]), odometry, CAMERA, scan=scan),
            planar_pose(heard[TRUTH].pose),
            image_of(heard[MASK])[..., 0] > 0 if MASK in heard else None,
        )

    def halt(self) -> None:
        """Even from full speed."""
        for _ in range(math.ceil(BRAKING_SECONDS / self.period)) if self._is_moving else ():
            self.advance()

    def close(self) -> None:
        for topic in self._queues:
            self._node.unsubscribe(topic)

    def carry_to(self, pose: Pose) -> None:
        """Its odometry does not notice."""
        message = pose_pb2.Pose(name="robot")
        message.position.x, message.position.y = pose.x, pose.y
        message.orientation.z, message.orientation.w = math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)
        self._server.request("set_pose", message)

    def _step(self) -> None:
        self._time += self.period
        control = world_control_pb2.WorldControl()
        control.run_to_sim_time.sec, control.run_to_sim_time.nsec = divmod(
            1000 * round(1e6 * self._time), 10**9
        )
        self._server.request("control", control)

    def _messages(self, patience: float) -> dict[str, Any]:
        heard = {}
        for topic, queue in self._queues.items():
            while stamp_of(message := queue.get(timeout=patience)) < self._time - 2.5 * STEP_SECONDS:
                pass
            heard[topic] = message
        return heard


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
