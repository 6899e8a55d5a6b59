"""Carries the simulated robot's topics between Gazebo and ROS, where ros_gz_bridge is not installed."""

import time
from array import array
from typing import Any

from geometry_msgs.msg import Twist
from gz.msgs11 import image_pb2, laserscan_pb2, odometry_pb2, twist_pb2
from gz.transport14 import Node as GazeboNode
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header

from placewise_core.frames import Frame
from placewise_core.messages import planar_pose
from placewise_core.odometry import OdometryTrack
from placewise_core.ros import topics
from placewise_core.ros.conversions import time_message
from placewise_core.ros.sensors import SensorPublisher
from placewise_core.ros.timers import steady_timer
from placewise_sim.readings import COMMANDS, IMAGE, ODOMETRY, SCAN, TRUTH, drive_command, image_of, stamp_of
from placewise_sim.sdf import CAMERA, CAMERA_MOUNT, LASER_MOUNT

COMMAND_TIMEOUT = 0.5  # Gazebo's drive would keep the last command for ever
TRUTH_SECONDS = 600.0


class Relay(Node):
    def __init__(self, namespace: str = "") -> None:
        super().__init__("placewise_relay", namespace=namespace)
        self.truth = OdometryTrack(TRUTH_SECONDS)  # for scoring; it is never published
        self._sensors = SensorPublisher(self)
        self._scans = self.create_publisher(LaserScan, topics.SCAN, topics.QUEUE)
        self._sensors.publish_mounts(CAMERA_MOUNT, laser=LASER_MOUNT)
        self._ticks = self.create_publisher(Clock, topics.CLOCK, topics.QUEUE)
        self._gazebo, self._commanded = GazeboNode(), 0.0
        self._commands = self._gazebo.advertise(COMMANDS, twist_pb2.Twist)
        self._gazebo.subscribe(image_pb2.Image, IMAGE, self._on_image)
        self._gazebo.subscribe(laserscan_pb2.LaserScan, SCAN, self._on_scan)
        self._gazebo.subscribe(odometry_pb2.Odometry, ODOMETRY, self._on_odometry)
        self._gazebo.subscribe(
            odometry_pb2.Odometry, TRUTH, lambda m: self.truth.add(stamp_of(m), planar_pose(m.pose))
        )
        self.create_subscription(Twist, topics.VELOCITY, self._on_command, topics.QUEUE)
        steady_timer(self, COMMAND_TIMEOUT / 5, self._watch)

    def close(self) -> None:
        for topic in self._gazebo.subscribed_topics():
            self._gazebo.unsubscribe(topic)

    def _on_image(self, message: Any) -> None:
        stamp = stamp_of(message)
        self._sensors.publish_picture(time_message(stamp), Frame("", stamp, image_of(message), camera=CAMERA))

    def _on_scan(self, message: Any) -> None:
        scan = LaserScan(
            header=Header(stamp=time_message(stamp_of(message)), frame_id="laser"),
            angle_increment=message.angle_step,
            ranges=array("f", message.ranges),
            **{name: getattr(message, name) for name in ("angle_min", "angle_max", "range_min", "range_max")},
        )
        self._scans.publish(scan)

    def _on_odometry(self, message: Any) -> None:
        stamp = time_message(stamp_of(message))
        self._ticks.publish(Clock(clock=stamp))
        self._sensors.publish_odometry(stamp, planar_pose(message.pose))

    def _on_command(self, twist: Twist) -> None:
        self._commands.publish(drive_command(twist.linear.x, twist.angular.z))
        self._commanded = time.monotonic()

    def _watch(self) -> None:
        if time.monotonic() - self._commanded > COMMAND_TIMEOUT:
            self._commands.publish(drive_command(0, 0))
