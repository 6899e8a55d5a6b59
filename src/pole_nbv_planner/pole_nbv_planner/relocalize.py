"""Serves the Relocalize action. `cmd_vel` is silent outside a search."""

import math
import time
from collections.abc import Iterator
from copy import copy
from dataclasses import fields, replace
from functools import partial
from typing import Any

import numpy as np
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from placewise_core.errors import PlacewiseError
from placewise_core.ros.health import Problem
from placewise_core.ros.node import FrameNode
from placewise_core.ros.timers import ros_time
from placewise_msgs.action import Relocalize
from pole_nbv_planner.control import TICK_SECONDS, ControlLoop
from pole_nbv_planner.inputs import Inputs
from pole_nbv_planner.planning.policy import Policy
from pole_nbv_planner.search.limits import Limits
from pole_nbv_planner.search.rivals import PLANNERS
from pole_nbv_planner.search.search import LOST_SECONDS, Search
from pole_nbv_planner.velocity import VelocityOutput

FEEDBACK_SECONDS = 0.5


class RelocalizeServer:
    """It outlives a cleanup of its node, so that a goal always gets its result."""

    def __init__(self, node: FrameNode) -> None:
        self._node = node
        self._server: ActionServer | None = None
        self._loop: ControlLoop | None = None
        self._goal: Any = None
        self._result = Future()
        self._feedback_due, self._reported_looks = 0.0, 0

    @property
    def has_goal(self) -> bool:
        return self._goal is not None

    def load(self) -> None:
        node = self._node
        self._planner = node.setting("planner") or ("dqn" if node.preset() == "paper" else "default")
        if self._planner not in PLANNERS:
            raise PlacewiseError(f"planner '{self._planner}': expected one of {', '.join(PLANNERS)}")
        self._policy = Policy.load(node.path_setting("planner_model"))
        self._limits = Limits(*(node.setting(field.name) for field in fields(Limits)))
        self.inputs, self._velocity = Inputs(node), VelocityOutput(node)
        self._timer = node.paused_timer(TICK_SECONDS, self._follow_search)
        self._server = self._server or ActionServer(
            node,
            Relocalize,
            "~/relocalize",
            self._await_result,
            goal_callback=self._on_goal,
            handle_accepted_callback=self._on_accepted,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=ReentrantCallbackGroup(),
        )

    def problems(self) -> Iterator[Problem]:
        yield from self.inputs.laser.problems()
        if not self._loop:
            self._velocity.follow_subscribers()
        elif faults := self._loop.search.faults:
            yield "stale input", f"the robot is held still: {' and '.join(faults)}"
        yield from self._velocity.problems()

    def rejection_reason(self) -> str:
        """Why no search can start now, if there is a reason."""
        if not self._node.is_active:
            return "the node is not active"
        if self._loop or self._goal:
            return "a search is under way"
        senses, now = self.inputs.senses, ros_time(self._node)
        senses.give_up_silent_scan(now, LOST_SECONDS)
        return " and ".join(
            each.fault(now) for each in senses.inputs.values() if each.is_silent(now, LOST_SECONDS)
        )

    def start(self, limits: Limits | None = None) -> None:
        self._velocity.follow_subscribers()
        planner = PLANNERS[self._planner](self._policy, np.random.default_rng())
        search = Search(planner, limits or self._limits, ros_time(self._node))
        self._loop = ControlLoop(search, self.inputs, partial(ros_time, self._node), self._velocity.send)
        self._reported_looks = 0
        self._timer.reset()

    def hold(self, is_held: bool) -> None:
        if self._loop:
            self._loop.hold(is_held)

    def finish(self, outcome: str = "") -> None:
        if not (loop := self._loop):
            return
        loop.end(outcome)
        self._loop, search = None, loop.search
        self._timer.cancel()
        self._node.get_logger().info(f"search ended after {search.distance:.1f} m: {search.outcome}")
        if self._goal:
            result = Relocalize.Result(
                localized=search.is_localized,
                message=search.outcome,
                distance=search.distance,
                status=loop.status,
            )
            self._result.set_result(result)

    def _on_goal(self, request: Relocalize.Goal) -> GoalResponse:
        is_valid = all(0 <= limit < math.inf for limit in (request.max_distance, request.max_time))
        if reason := self.rejection_reason() if is_valid else "its limits must be finite and not negative":
            if self._node.feed.problem_log.is_news(f"goal {reason}"):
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

    def _follow_search(self) -> None:
        if not (loop := self._loop):
            return
        if self._goal and self._goal.is_cancel_requested:
            self.finish("cancelled")
            return
        has_ended, search = loop.has_ended, loop.search
        is_due = search.is_moving and time.monotonic() > self._feedback_due
        if self._goal and (search.looks > self._reported_looks or is_due):
            self._feedback_due, self._reported_looks = time.monotonic() + FEEDBACK_SECONDS, search.looks
            status = copy(loop.status)
            status.candidate_keyframes, status.candidate_probabilities = [], []
            feedback = Relocalize.Feedback(
                confidence=status.confidence, distance=search.distance, moves=search.moves, status=status
            )
            self._goal.publish_feedback(feedback)
        if has_ended:
            self.finish()
