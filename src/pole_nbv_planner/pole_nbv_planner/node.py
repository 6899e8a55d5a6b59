"""The ROS shell around the pole detector and the planner."""

from collections.abc import Iterable, Sequence

from rclpy.parameter import Parameter
from std_msgs.msg import Header
from visualization_msgs.msg import Marker

from placewise_core import values
from placewise_core.cameras import planar
from placewise_core.drawing import draw_poles
from placewise_core.frames import Frame
from placewise_core.geometry import Pose
from placewise_core.inference.heads import Features
from placewise_core.ros.displays import GREEN, marker
from placewise_core.ros.feed import FrameFeed
from placewise_core.ros.health import Problem
from placewise_core.ros.node import FrameNode
from placewise_core.ros.parameters import Setting
from placewise_core.ros.process import run_alone
from placewise_core.ros.timers import ros_time
from placewise_core.values import confident
from placewise_msgs.msg import Pole, PoleLandmarks
from pole_nbv_planner.detection.detector import PoleDetector, landmark_vector
from pole_nbv_planner.relocalize import RelocalizeServer
from pole_nbv_planner.search.limits import Limits
from pole_nbv_planner.velocity import AUTO, SETTING

RAY_METRES = 4.0


class PlannerNode(FrameNode):
    NAME = "pole_nbv_planner"
    NEEDS = ("odometry",)
    SETTINGS = (
        Setting("pole_model", "", "A file from `placewise poles train`; empty for the shipped one"),
        Setting("planner_model", "", "A file from `placewise planner train`; empty for the shipped one"),
        Setting("planner", "", "default, dqn, spin, random or greedy; empty for the preset's"),
        Setting("auto_start", False, "Search once without a goal, as soon as all inputs arrive"),
        Setting(
            SETTING, AUTO, "true for TwistStamped, false for Twist, auto for what the base wants", None, True
        ),
        Setting("inf_is_valid", Limits.inf_is_valid, "A range of +inf is free floor, not a failed reading"),
        Setting("allow_blind_moves", Limits.allow_blind_moves, "Drive even without a laser scan"),
        Setting("robot_radius", Limits.robot_radius, "Metres; the circle that holds the robot", (0.02, 2.0)),
        Setting("max_speed", Limits.max_speed, "m/s", (0.01, 2.0)),
        Setting(
            "max_acceleration", Limits.max_acceleration, "m/s^2; a stop for safety is immediate", (0.05, 5.0)
        ),
        Setting("max_turn_rate", Limits.max_turn_rate, "rad/s", (0.05, 3.0)),
        Setting("max_turn_acceleration", Limits.max_turn_acceleration, "rad/s^2", (0.1, 10.0)),
        Setting(
            "max_distance", Limits.max_distance, "Metres for a search whose goal sets none", (0.1, 1000.0)
        ),
        Setting(
            "max_time",
            Limits.max_time,
            "Seconds of ROS time for a search whose goal sets none",
            (1.0, 3600.0),
        ),
    )

    def __init__(self, feed: FrameFeed, overrides: Sequence[Parameter] = ()) -> None:
        super().__init__(feed, overrides)
        self._server = RelocalizeServer(self)

    @property
    def owes_answer(self) -> bool:
        return self._server.has_goal

    def load(self) -> None:
        self._detector = PoleDetector(self.path_setting("pole_model"), self.preset())
        self.heads = [self._detector.head]
        self._landmarks = self.output(PoleLandmarks, "~/landmarks")
        self._server.load()
        self._awaits_auto_start = self.setting("auto_start")

    def hear_odometry(self, pose: Pose, stamp: float) -> None:
        self._server.inputs.hear_odometry(pose, stamp)

    def hear_camera(self, stamp: float) -> None:
        self._server.inputs.hear_camera(stamp)

    def hold(self, is_held: bool) -> None:
        self._server.hold(is_held)

    def problems(self) -> Iterable[Problem]:
        return self._server.problems()

    def forget(self) -> None:
        self._server.finish("the node was deactivated or the clock jumped back")

    def process(self, header: Header, frame: Frame, features: Features) -> None:
        poles = self.feed.poles = self._detector.detect(frame, features)
        vector = landmark_vector(features)
        messages = [Pole(**vars(pole)) for pole in poles]
        self._landmarks.publish(PoleLandmarks(header=header, poles=messages, landmark_vector=vector))
        self._server.inputs.hear_landmarks(vector, frame.stamp)
        self.figures = {"poles": len(confident(poles)), "search": self._server.rejection_reason() or "ready"}
        self.displays.show(header, lambda: draw_poles(frame, poles), lambda: [self._rays(frame, poles)])
        if self._awaits_auto_start:
            self._auto_start()

    def _rays(self, frame: Frame, poles: list[values.Pole]) -> Marker:
        camera, height = planar(frame.mount), frame.mount.z if frame.mount else 0.0
        ways = [camera.after(Pose(0, 0, pole.bearing)) for pole in confident(poles) if frame.pinhole]
        points = [(*way.after(Pose(reach, 0, 0))[:2], height) for way in ways for reach in (0, RAY_METRES)]
        return marker(self.feed.robot.base, "poles", Marker.LINE_LIST, 0.02, GREEN, points)

    def _auto_start(self) -> None:
        faults = self._server.inputs.senses.faults(ros_time(self))
        if reason := self._server.rejection_reason() or " and ".join(faults):
            if self.feed.problem_log.is_news(reason):
                self.get_logger().info(f"auto_start waits: {reason}")
        elif self.may_act("auto_start"):
            self._awaits_auto_start = False
            self._server.start()


def main() -> None:
    run_alone(PlannerNode)
