"""Hands a metric fix to Nav2: as AMCL's initial pose, or on request as `map -> odom`."""

from collections.abc import Iterator

import numpy as np
from action_msgs.msg import GoalStatus, GoalStatusArray
from geometry_msgs.msg import PoseWithCovarianceStamped, Transform, TransformStamped, Vector3
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from placewise_core.frames import Frame
from placewise_core.geometry import Pose
from placewise_core.messages import planar_pose, seconds
from placewise_core.ros import topics
from placewise_core.ros.conversions import covariant_pose_message, pose_message, time_message
from placewise_core.ros.health import Problem
from placewise_core.ros.node import FrameNode
from sbow_localizer.maps.keyframes import Keyframes
from sbow_localizer.seeding import Seeder
from sbow_localizer.tracking.fix import Estimate, Fix

LEAST_SEED_DEVIATIONS = np.array([0.1, 0.1, 0.05])  # the two maps never line up exactly
PAPER_PRESET = (
    "no initialpose or TF is sent, since the paper preset claims wrong poses. To navigate, "
    "build the map without --preset paper"
)
NOT_ANCHORED = (
    "no initialpose is sent, since the map follows mere odometry. Record with AMCL running, "
    "or build it with `--poses ODOMETRY_TOPIC` if that odometry lines up with your occupancy map"
)


class Navigation:
    def __init__(self, node: FrameNode, keyframes: Keyframes) -> None:
        self._node, self._seeder, self._succeeded = node, Seeder(), set[bytes]()
        self._keyframes, is_anchored = keyframes, any(f.is_metric and f.is_anchored for f in keyframes.floors)
        self._is_adrift = node.setting("publish_initial_pose") and keyframes.is_metric and not is_anchored
        self._seeds = self._transforms = None
        self._is_paper = node.preset() == "paper"
        may_steer = keyframes.is_metric and not self._is_paper
        if may_steer and is_anchored and node.setting("publish_initial_pose"):
            self._seeds = node.output(PoseWithCovarianceStamped, topics.INITIAL_POSE)
            node.input(PoseWithCovarianceStamped, topics.AMCL_POSE, self._on_amcl, topics.QUEUE)
            node.input(GoalStatusArray, f"{topics.RELOCALIZE}/_action/status", self._on_goals, topics.QUEUE)
        if may_steer and node.setting("publish_tf"):
            self._transforms = node.output(TFMessage, topics.TRANSFORMS)

    def reset(self) -> None:
        self._seeder = Seeder()

    def update(self, header: Header, frame: Frame, fix: Fix) -> None:
        """The header has the map's frame. Only a verified fix is handed on."""
        floor = self._keyframes.floor(fix.keyframe)
        if self._seeds:
            self._seeder.count_listeners(self._seeds.get_subscription_count())
            estimate = (
                fix.estimate if fix.summary.verified and floor.is_metric and floor.is_anchored else None
            )
            is_due = self._seeder.update(frame.stamp, estimate, frame.odometry)
            if is_due and estimate and self._node.may_act("initialpose"):
                self._seeds.publish(_seed(header, estimate))
                self._node.get_logger().info(f"sent {self._seeds.topic_name}")
        if self._transforms and fix.may_steer and frame.odometry:
            link = self._link(header, fix.pose.after(frame.odometry.inverse()))
            self._transforms.publish(TFMessage(transforms=[link]))

    def problems(self) -> Iterator[Problem]:
        if self._is_paper and any(map(self._node.setting, ("publish_initial_pose", "publish_tf"))):
            yield "initialpose", PAPER_PRESET
        elif self._is_adrift:
            yield "initialpose", NOT_ANCHORED
        if self._transforms and self._node.count_publishers(self._node.resolve_topic_name(topics.AMCL_POSE)):
            yield "tf", "both AMCL and Placewise may publish map -> odom: turn off publish_tf or tf_broadcast"

    def _link(self, header: Header, origin: Pose) -> TransformStamped:
        """Dated ahead as AMCL's is, so that it can be looked up until the next frame."""
        stamp = time_message(seconds(header.stamp) + self._node.setting("transform_tolerance"))
        shift, turn = Vector3(x=origin.x, y=origin.y), pose_message(origin).orientation
        return TransformStamped(
            header=Header(stamp=stamp, frame_id=header.frame_id),
            child_frame_id=self._node.feed.robot.odometry_frame,
            transform=Transform(translation=shift, rotation=turn),
        )

    def _on_amcl(self, message: PoseWithCovarianceStamped) -> None:
        if self._node.is_active:
            odometry = self._node.feed.robot.odometry.at(seconds(message.header.stamp))
            self._seeder.hear_amcl(planar_pose(message.pose.pose), odometry)

    def _on_goals(self, message: GoalStatusArray) -> None:
        done = (goal for goal in message.status_list if goal.status == GoalStatus.STATUS_SUCCEEDED)
        succeeded = {bytes(goal.goal_info.goal_id.uuid) for goal in done}
        self._seeder.is_due |= bool(succeeded - self._succeeded)
        self._succeeded = succeeded


def _seed(header: Header, estimate: Estimate) -> PoseWithCovarianceStamped:
    """With variances alone, as RViz sends it."""
    variances = np.maximum(np.diag(estimate.covariance), LEAST_SEED_DEVIATIONS**2)
    return covariant_pose_message(header, estimate.pose, np.diag(variances), unobserved=0.0)
