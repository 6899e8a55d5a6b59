"""Serves the Relocalize action and publishes `cmd_vel`, which is silent outside a search."""

import math
import time
from dataclasses import fields, replace
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped, Vector3
from nav_msgs.msg import Odometry
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.task import Future
from std_msgs.msg import Header

from placewise_core.messages import planar_pose
from placewise_core.ros.node import FrameNode
from placewise_core.ros.topics import ODOMETRY, STATUS, VELOCITY
from placewise_core.values import BeliefSummary
from placewise_msgs.action import Relocalize
from placewise_msgs.msg import LocalizationStatus
from pole_nbv_planner.planning.policy import Policy
from pole_nbv_planner.planning.search import LOST_SECONDS, Limits, Search, Senses

TICK_SECONDS = 0.04
NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


class RelocalizeServer:
    def __init__(self, node: FrameNode) -> None:
        self.senses = Senses()
        self._node = node
        self._policy = Policy.load(node.path_setting("planner_model"))
        self._limits = Limits(*(node.setting(field.name) for field in fields(Limits)))
        self._search: Search | None = None
        self._goal: Any = None
        self._result = Future()
        self._status = LocalizationStatus()
        self._odometry_stamp = None
        self._has_moved = False
        self._is_stamped = node.setting("enable_stamped_cmd_vel")
        self._commands = node.output(TwistStamped if self._is_stamped else Twist, VELOCITY)
        node.input(Odometry, ODOMETRY, self._on_odometry, NEWEST)
        node.input(LocalizationStatus, STATUS, self._on_status, NEWEST)
        self._timer = node.paused_timer(TICK_SECONDS, self._tick)
        server = ActionServer(
            node,
            Relocalize,
            "~/relocalize",
            self._await_result,
            goal_callback=self._on_goal,
            handle_accepted_callback=self._on_accepted,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),
        )
        node.on_unload.callback(server.destroy)

    def obstacle(self) -> str:
        """Why no search can start now, if there is a reason."""
        if not self._node.is_active:
            return "the node is not active"
        if self._search or self._goal:
            return "a search is under way"
        missing = self.senses.missing(time.monotonic() - LOST_SECONDS)
        return f"no {' or '.join(missing)}" if missing else ""

    def start(self, limits: Limits | None = None) -> None:
        self._search = Search(self._policy, limits or self._limits, time.monotonic())
        self._timer.reset()

    def finish(self, outcome: str) -> None:
        if not (search := self._search):
            return
        self._search = None
        self._timer.cancel()
        self._command(0.0)
        self._has_moved = False
        self._node.get_logger().info(f"search ended after {search.distance:.1f} m: {outcome}")
        if self._goal:
            result = Relocalize.Result(
                localized=search.is_localized, message=outcome, distance=search.distance, status=self._status
            )
            self._result.set_result(result)

    def _on_odometry(self, message: Odometry) -> None:
        pose = planar_pose(message.pose.pose)
        # A driver that has hung may go on repeating its last message.
        if message.header.stamp != self._odometry_stamp and all(map(math.isfinite, pose)):
            self._odometry_stamp = message.header.stamp
            self.senses.hear_odometry(pose, time.monotonic())

    def _on_status(self, message: LocalizationStatus) -> None:
        self._status = message
        belief = BeliefSummary(message.state == message.LOCALIZED, message.confidence, message.off_map)
        self.senses.hear_belief(belief, time.monotonic())

    def _on_goal(self, request: Relocalize.Goal) -> GoalResponse:
        is_valid = all(0 <= limit < math.inf for limit in (request.max_distance, request.max_time))
        if reason := self.obstacle() if is_valid else "its limits must be finite and not negative":
            self._node.get_logger().warning(f"goal rejected: {reason}")
            return GoalResponse.REJECT
        return GoalResponse.ACCEPT

    def _on_accepted(self, goal: Any) -> None:
        self._goal, self._result = goal, Future(executor=self._node.executor)
        asked = {name: getattr(goal.request, name) for name in ("max_distance", "max_time")}
        self.start(replace(self._limits, **{name: limit for name, limit in asked.items() if limit}))
        goal.execute()

    async def _await_result(self, goal: Any) -> Relocalize.Result:
        result = await self._result
        self._goal = None
        (goal.canceled if goal.is_cancel_requested else goal.succeed if result.localized else goal.abort)()
        return result

    def _tick(self) -> None:
        if not (search := self._search):
            return
        if self._goal and self._goal.is_cancel_requested:
            self.finish("cancelled")
            return
        looks = search.looks
        self._command(search.tick(self.senses, time.monotonic()))
        if self._goal and search.looks > looks:
            feedback = Relocalize.Feedback(
                confidence=self._status.confidence,
                distance=search.distance,
                moves=search.moves,
                status=self._status,
            )
            self._goal.publish_feedback(feedback)
        if search.outcome:
            self.finish(search.outcome)

    def _command(self, speed: float) -> None:
        # A search that never moves stays off the topic, where even zeros would override another driver.
        self._has_moved |= speed > 0
        if self._has_moved:
            twist = Twist(linear=Vector3(x=speed))
            header = Header(stamp=self._node.get_clock().now().to_msg())
            self._commands.publish(TwistStamped(header=header, twist=twist) if self._is_stamped else twist)
