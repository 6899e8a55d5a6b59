"""The base of the three nodes: parameters, lifecycle, and frames from the shared feed."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from rcl_interfaces.msg import SetParametersResult
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.parameter import Parameter
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile
from rclpy.subscription import Subscription
from rclpy.timer import Timer
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Header

from placewise_core.errors import PlacewiseError
from placewise_core.frames import Frame
from placewise_core.geometry import Pose
from placewise_core.inference.heads import Features, Head
from placewise_core.presets import PRESETS
from placewise_core.ros.diagnostics import Report
from placewise_core.ros.displays import Displays
from placewise_core.ros.feed import FrameFeed
from placewise_core.ros.health import Problem
from placewise_core.ros.parameters import SHARED_SETTINGS, Setting
from placewise_core.ros.subscriptions import Resting
from placewise_core.ros.timers import steady_timer
from placewise_core.ros.topics import QUEUE
from placewise_core.storage import MAP_FILE

CLOCK_SECONDS = 0.02


class FrameNode(LifecycleNode):
    """Subclasses name themselves and their settings, and override `load` and `process`."""

    NAME: str
    SETTINGS: Sequence[Setting] = ()
    NEEDS: Sequence[str] = ()  # those of the optional inputs whose problems it reports

    def __init__(self, feed: FrameFeed, overrides: Sequence[Parameter] = ()) -> None:
        super().__init__(self.NAME, parameter_overrides=list(overrides))
        self.heads: list[Head] = []
        self.is_configured = self.is_active = False
        self.failure = ""
        self.mistakes: list[str] = []  # in the parameters
        self.figures: dict[str, object] = {}  # for diagnostics
        self.on_unload = ExitStack()  # undoes whatever `load` has created
        self.feed = feed
        for setting in (*SHARED_SETTINGS, *self.SETTINGS):
            setting.declare(self)
        self.add_on_set_parameters_callback(self._check_change)
        feed.nodes.append(self)

    def load(self) -> None:
        """Read the settings, open the models, set `heads` and create the outputs."""
        raise NotImplementedError

    def process(self, header: Header, frame: Frame, features: Features) -> None:
        raise NotImplementedError

    @property
    def owes_answer(self) -> bool:
        """Whether a client still waits, so that the process must not end yet."""
        return False

    def hold(self, is_held: bool) -> None:
        """Keep the robot still while any node of the process changes its state."""

    def hear_odometry(self, pose: Pose, stamp: float) -> None:
        """Each new reading, for the base."""

    def hear_camera(self, stamp: float) -> None:
        """Each image as it comes, whether or not it gets processed."""

    def problems(self) -> Iterable[Problem]:
        return ()

    def forget(self) -> None:
        """Drop all that earlier frames implied, and stop acting on it."""

    def setting(self, name: str) -> Any:
        return self.get_parameter(name).value

    def path_setting(self, name: str) -> Path | None:
        return Path(self.setting(name)).expanduser() if self.setting(name) else None

    def preset(self) -> str:
        """The one that was asked for, or else the map's."""
        if (preset := self.feed.setting("preset")) not in ("", *PRESETS):
            raise PlacewiseError(f"preset '{preset}': expected one of {', '.join(PRESETS)}")
        path = self.feed.setting("map")
        return preset or (MAP_FILE.details(Path(path).expanduser())["preset"] if path else "default")

    def may_act(self, action: str) -> bool:
        """A recording must not steer a live robot that shares its topics."""
        if self.feed.setting("act_on_replay") or not self.feed.camera.is_replay():
            return True
        self.get_logger().info(f"no {action} from a bag player's images, without act_on_replay", once=True)
        return False

    def report(self) -> Report:
        mistakes = [(sentence, sentence) for sentence in self.mistakes]
        return Report(self, "state", self.figures, [*mistakes, *self.problems()])

    def create_subscription(self, *arguments: Any, **options: Any) -> Subscription:
        """rclpy follows /clock through this. Only stamps need it, not each of a simulator's ticks."""
        if arguments[:1] == (Clock,):
            options["callback_group"] = Resting(CLOCK_SECONDS)
        return super().create_subscription(*arguments, **options)

    def output(self, kind: type, topic: str) -> Publisher:
        publisher = self.create_publisher(kind, topic, QUEUE)
        self.on_unload.callback(self.destroy_publisher, publisher)
        return publisher

    def input(
        self, kind: type, topic: str, callback: Callable[[Any], None], qos: QoSProfile | int
    ) -> Subscription:
        subscription = self.create_subscription(kind, topic, callback, qos)
        self.on_unload.callback(self.destroy_subscription, subscription)
        return subscription

    def paused_timer(self, seconds: float, callback: Callable[[], None]) -> Timer:
        """On the steady clock. Its `reset` starts it."""
        timer = steady_timer(self, seconds, callback)
        timer.cancel()
        self.on_unload.callback(self.destroy_timer, timer)
        return timer

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.is_configured = self._attempt(self.load)
        self.displays = Displays(self.output)
        if not self.is_configured:
            self.unload()
        return _verdict(self.is_configured)

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.is_active = self._attempt(self.feed.start)
        return _verdict(self.is_active)

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._pause()
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.unload()
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_error = on_cleanup

    def unload(self) -> None:
        self._pause()
        with self.feed.holding_still():
            self.on_unload.close()
        self.heads, self.is_configured = [], False

    def _pause(self) -> None:
        if self.is_active:
            self.is_active = False
            self.forget()
            self.feed.stop_if_unused()

    def _attempt(self, step: Callable[[], None]) -> bool:
        try:
            with self.feed.holding_still():
                step()
        except Exception as error:  # rclpy would swallow it without a word
            self.failure = str(error) if isinstance(error, PlacewiseError) else repr(error)
            if self.executor:  # otherwise the process is still starting, and exits with the message
                self.get_logger().error(self.failure)
            return False
        return True

    def _check_change(self, parameters: list[Parameter]) -> SetParametersResult:
        if self.is_configured and any(parameter.name != "use_sim_time" for parameter in parameters):
            return SetParametersResult(
                successful=False, reason="read on configure: deactivate and clean up first"
            )
        return SetParametersResult(successful=True)


def _verdict(succeeded: bool) -> TransitionCallbackReturn:
    return TransitionCallbackReturn.SUCCESS if succeeded else TransitionCallbackReturn.FAILURE
