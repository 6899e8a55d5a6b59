"""The robot's odometry and its fixed frames, for all nodes of a process."""

import math
from collections.abc import Callable
from functools import lru_cache, partial

from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from tf2_msgs.msg import TFMessage

from placewise_core.geometry import ORIGIN, Pose
from placewise_core.messages import planar_pose, seconds
from placewise_core.meter import Meter
from placewise_core.odometry import OdometryTrack
from placewise_core.ros.subscriptions import LATCHED, subscribe_in_batches
from placewise_core.ros.topics import ODOMETRY, STATIC_TRANSFORMS
from placewise_core.transforms import TransformTree

KEPT_SECONDS = 4.0
QUEUED_READINGS = 50


class RobotInput:
    def __init__(self, node: Node, base_frame: str, on_odometry: Callable[[Pose], None]) -> None:
        self.odometry, self.readings = OdometryTrack(KEPT_SECONDS), Meter()
        self.odometry_topic, self.odometry_frame = node.resolve_topic_name(ODOMETRY), ""
        self._node, self._on_odometry, self._wanted_base = node, on_odometry, base_frame
        self._child, self._stamp = "", math.nan
        # Nav2 keeps a namespaced robot's transforms in its namespace; tf2 does not.
        names = (node.resolve_topic_name(STATIC_TRANSFORMS), f"/{STATIC_TRANSFORMS}")
        self._trees = {name: TransformTree() for name in names}
        lossy = QoSProfile(depth=QUEUED_READINGS, reliability=ReliabilityPolicy.BEST_EFFORT)
        self._subscriptions = [
            subscribe_in_batches(node, Odometry, ODOMETRY, self._on_readings, lossy),
            *(
                node.create_subscription(TFMessage, n, partial(self._on_links, n), LATCHED)
                for n in self._trees
            ),
        ]
        self._look_up()

    def close(self) -> None:
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)

    def awaits_frames(self) -> bool:
        return any(not tree.links and self._node.count_publishers(name) for name, tree in self._trees.items())

    def _look_up(self) -> None:
        """A robot with transforms of its own never takes the global ones, which may be another robot's."""
        tree = next((tree for tree in self._trees.values() if tree.links), TransformTree())
        self.base = tree.base(self._wanted_base, self._child)
        self.pose_of = lru_cache(partial(tree.pose_of, base=self.base))
        self.mount_of = lru_cache(partial(tree.mount_of, base=self.base))
        self._to_base = tree.planar_pose_of(self.base, self._child) or ORIGIN

    def _on_links(self, topic: str, message: TFMessage) -> None:
        self._trees[topic].add(message)
        self._look_up()

    def _on_readings(self, messages: list[Odometry]) -> None:
        """A driver that has hung may go on repeating its last message, so only new stamps count."""
        for message in messages:
            if message.child_frame_id != self._child:
                self._child = message.child_frame_id
                self._look_up()
            stamp, pose = seconds(message.header.stamp), planar_pose(message.pose.pose)
            if stamp != self._stamp and pose.is_possible:
                self._stamp, self.odometry_frame = stamp, message.header.frame_id.lstrip("/")
                self.readings.tick()
                self.odometry.add(stamp, pose := pose.after(self._to_base))
                self._on_odometry(pose)
