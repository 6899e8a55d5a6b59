"""Serves the Relocalize action and publishes `cmd_vel`, which is silent outside a search."""

import math
import time
from dataclasses import fields, replace
from typing import Any

import numpy as np
from geometry_msgs.msg import Twist, TwistStamped, Vector3
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from std_msgs.msg import Header

from placewise_core.errors import PlacewiseError
from placewise_core.ros.node import FrameNode
from placewise_core.ros.topics import VELOCITY
from placewise_msgs.action import Relocalize
from pole_nbv_planner.inputs import Inputs
from pole_nbv_planner.planning.policy import Policy
from pole_nbv_planner.search.limits import Limits
from pole_nbv_planner.search.rivals import PLANNERS
from pole_nbv_planner.search.search import LOST_SECONDS, STILL, Search

TICK_SECONDS = 0.03
FEEDBACK_SECONDS = 0.5


class RelocalizeServer:
    def __init__(self, node: FrameNode) -> None:
        self._node = node
        self._planner = node.setting("planner") or ("dqn" if node.preset() == "paper" else "default")
        if self._planner not in PLANNERS:
            raise PlacewiseError(f"planner '{self._planner}': expected one of {', '.join(PLANNERS)}")
        self._policy = Policy.load(node.path_setting("planner_model"))
        self._limits = Limits(*(node.setting(field.name) for field in fields(Limits)))
        self.inputs = Inputs(node)
        self.senses = self.inputs.senses
        self._search: Search | None = None
        self._goal: Any = None
        self._result = Future()
        self._feedback_due = 0.0
        self._has_moved = False
        self._is_stamped = node.setting("enable_stamped_cmd_vel")
        self._commands = node.output(TwistStamped if self._is_stamped else Twist, VELOCITY)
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
        self.senses.give_up_scan_before(time.monotonic() - LOST_SECONDS)
        missing = self.senses.missing(time.monotonic() - LOST_SECONDS)
        return f"no {' or '.join(missing)}" if missing else ""

    def start(self, limits: Limits | None = None) -> None:
        planner = PLANNERS[self._planner](self._policy, np.random.default_rng())
        self._search = Search(planner, limits or self._limits, time.monotonic())
        self._timer.reset()

    def finish(self, outcome: str) -> None:
        if not (search := self._search):
            return
        self._search = None
        self._timer.cancel()
        self._command(*STILL)
        self._has_moved = False
        self._node.get_logger().info(f"search ended after {search.distance:.1f} m: {outcome}")
        if self._goal:
            result = Relocalize.Result(
                localized=search.is_localized,
                message=outcome,
                distance=search.distance,
                status=self.inputs.status,
            )
            self._result.set_result(result)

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
        looks, now = search.looks, time.monotonic()
        self._command(*search.tick(self.senses, now))
        if self._goal and (search.looks > looks or (search.is_moving and now > self._feedback_due)):
            self._feedback_due = now + FEEDBACK_SECONDS
            feedback = Relocalize.Feedback(
                confidence=self.inputs.status.confidence,
                distance=search.distance,
                moves=search.moves,
                status=self.inputs.status,
            )
            self._goal.publish_feedback(feedback)
        if search.outcome:
            self.finish(search.outcome)

    def _command(self, speed: float, turn_rate: float) -> None:
        # A search that never moves stays off the topic, where even zeros would override another driver.
        self._has_moved |= (speed, turn_rate) != STILL
        if self._has_moved:
            twist = Twist(linear=Vector3(x=speed), angular=Vector3(z=turn_rate))
            header = Header(stamp=self._node.get_clock().now().to_msg())
            self._commands.publish(TwistStamped(header=header, twist=twist) if self._is_stamped else twist)
