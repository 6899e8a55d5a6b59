"""Times the stop of a moving robot, from a sensor's last message to the first zero on `cmd_vel`.

./run python benchmarks/halt.py
"""

import math
import random
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from geometry_msgs.msg import Twist
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header

from placewise.bench.commands import PLACEWISE
from placewise.bench.material import VGA, Material, enlarged
from placewise_core.geometry import Pose
from placewise_core.recordings.folder import ImageFolder
from placewise_core.ros import topics
from placewise_core.ros.process import ros_context
from placewise_core.ros.sensors import SensorPublisher
from placewise_sim import SAMPLE
from placewise_sim.isolation import isolate
from placewise_sim.processes import running

RATES = {"camera": 30, "odometry": 50, "scan": 10}
STOPS, PATIENCE_SECONDS = 20, 120
SETTINGS = ("planner:=dqn", "auto_start:=true", "max_time:=3600", "max_distance:=1000")


class Robot(Node):
    """Its lens is covered, so the search goes on."""

    def __init__(self) -> None:
        super().__init__("halt")
        self.speed, self._x, self._silent, self._sent = 0.0, 0.0, "", {}
        self._sensors, self._covered = SensorPublisher(self), enlarged(ImageFolder(SAMPLE / "dusk")[0], VGA)
        self._covered.image[:] = 0
        self._scans = self.create_publisher(LaserScan, topics.SCAN, 1)
        self.create_subscription(Twist, topics.VELOCITY, lambda t: setattr(self, "speed", t.linear.x), 10)
        for sensor, rate in RATES.items():
            self.create_timer(1 / rate, lambda sensor=sensor: self._publish(sensor))
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self)

    def seconds_to_stop(self, sensor: str) -> float:
        self._wait(lambda: self.speed > 0.29)  # so the stop is not the gentle end of a move
        later = time.monotonic() + random.uniform(0, 0.2)
        self._wait(lambda: time.monotonic() > later)
        self._silent = sensor
        self._wait(lambda: not self.speed)
        self._silent = ""
        return time.monotonic() - self._sent[sensor]

    def _wait(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            if time.monotonic() > deadline:
                sys.exit("the robot does not move, or does not stop")
            self._executor.spin_once(0.1)

    def _publish(self, sensor: str) -> None:
        self._x += self.speed / RATES[sensor] * (sensor == "odometry")
        if sensor == self._silent:
            return
        stamp, self._sent[sensor] = self.get_clock().now().to_msg(), time.monotonic()
        if sensor == "camera":
            self._sensors.publish_picture(stamp, self._covered)
        elif sensor == "odometry":
            self._sensors.publish_odometry(stamp, Pose(self._x, 0, 0))
        else:
            header, ranges = Header(stamp=stamp, frame_id="base_link"), [math.inf] * 360
            self._scans.publish(
                LaserScan(header=header, angle_increment=math.tau / 360, range_max=8.0, ranges=ranges)
            )


def main() -> None:
    isolate()
    with tempfile.TemporaryDirectory() as folder, ros_context([]):
        day, robot = ImageFolder(SAMPLE / "day"), Robot()
        site = Material(day, day, Path(folder), "auto", 0).map_file()
        command = [*PLACEWISE, "nodes", "--map", str(site), "--ros-args"]
        with running([*command, *(part for s in SETTINGS for part in ("-p", s))], Path(folder, "nodes.log")):
            for sensor in RATES:
                times = [robot.seconds_to_stop(sensor) for _ in range(STOPS)]
                print(f"{sensor}: {min(times):.3f} to {max(times):.3f} s", flush=True)


if __name__ == "__main__":
    main()
