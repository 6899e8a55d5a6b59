"""The robot's odometry and its frames, for all nodes of a process."""

from collections.abc import Callable

import numpy as np
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from placewise_core.cameras import Mount
from placewise_core.freshness import Freshness
from placewise_core.geometry import ORIGIN, Pose
from placewise_core.messages import planar_pose, seconds
from placewise_core.meter import Meter
from placewise_core.odometry import OdometryTrack
from placewise_core.ros.sources import SourceFilter
from placewise_core.ros.subscriptions import Received, subscribe_in_batches
from placewise_core.ros.tf_input import KEPT_SECONDS, TransformInput
from placewise_core.ros.timers import ros_time
from placewise_core.ros.topics import ODOMETRY

QUEUED_READINGS = 50
LASER_REACH_SECONDS = 0.1  # a scan cannot wait for the next reading of a joint


class RobotInput:
    def __init__(
        self,
        node: Node,
        base_frame: str,
        on_odometry: Callable[[Pose, float], None],
        on_tf: Callable[[], None],
    ) -> None:
        self.odometry, self.readings, self.freshness = (
            OdometryTrack(KEPT_SECONDS),
            Meter(),
            Freshness("odometry"),
        )
        self.odometry_topic, self.odometry_frame = node.resolve_topic_name(ODOMETRY), ""
        self.sources = SourceFilter(lambda: node.count_publishers(self.odometry_topic))
        self._node, self._on_odometry, self._wanted_base, self._child = node, on_odometry, base_frame, ""
        lossy = QoSProfile(depth=QUEUED_READINGS, reliability=ReliabilityPolicy.BEST_EFFORT)
        self._subscription = subscribe_in_batches(node, Odometry, ODOMETRY, self._on_readings, lossy)
        self.tf = TransformInput(node, on_tf)

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)
        self.tf.close()

    @property
    def base(self) -> str:
        return self.tf.tree.base(self._wanted_base, self._child)

    def is_on_joint(self, frame: str) -> bool:
        return bool(self.tf.tree.joints(frame, self.base))

    def pose_of(self, frame: str, stamp: float) -> np.ndarray | None:
        """On the base, as a 4x4 matrix."""
        self.tf.follow(frame, self.base)
        return self.tf.tree.pose_of(frame, self.base, stamp, LASER_REACH_SECONDS)

    def mount_of(self, camera: str, stamp: float) -> Mount | None:
        self.tf.follow(camera, self.base)
        return self.tf.tree.mount_of(camera, self.base, stamp)

    def _on_readings(self, batch: list[Received]) -> None:
        for message, number in batch:
            stamp, pose = seconds(message.header.stamp), planar_pose(message.pose.pose)
            is_followed = self.sources.accepts(
                f"{message.header.frame_id} to {message.child_frame_id}", number
            )
            if is_followed and pose.is_possible and self.freshness.hear(stamp, ros_time(self._node)):
                self._child, self.odometry_frame = message.child_frame_id, message.header.frame_id.lstrip("/")
                pose = pose.after(self.tf.tree.planar_pose_of(self.base, self._child) or ORIGIN)
                self.readings.tick()
                self.odometry.add(stamp, pose)
                self._on_odometry(pose, stamp)
