"""Publishes `cmd_vel` as the kind of Twist that the base wants."""

from collections.abc import Iterator

from geometry_msgs.msg import Twist, TwistStamped, Vector3
from std_msgs.msg import Header

from placewise_core.errors import PlacewiseError
from placewise_core.ros.health import Problem, velocity_problems, wants_stamped_velocity
from placewise_core.ros.node import FrameNode
from placewise_core.ros.topics import QUEUE, VELOCITY

SETTING, AUTO = "enable_stamped_cmd_vel", "auto"


class VelocityOutput:
    def __init__(self, node: FrameNode) -> None:
        if (choice := node.setting(SETTING)) != AUTO and not isinstance(choice, bool):
            raise PlacewiseError(f"{SETTING} takes true, false or {AUTO}, not {choice!r}")
        self._node, self._is_automatic = node, choice == AUTO
        self._open(wants_stamped_velocity(node, False) if self._is_automatic else choice)
        node.on_unload.callback(lambda: node.destroy_publisher(self._publisher))

    def follow_subscribers(self) -> None:
        """Never during a search, since a new publisher is not heard until it has been discovered."""
        if self._is_automatic and wants_stamped_velocity(self._node, self._is_stamped) != self._is_stamped:
            self._node.destroy_publisher(self._publisher)
            self._open(not self._is_stamped)
            kind = "TwistStamped" if self._is_stamped else "Twist"
            self._node.get_logger().info(
                f"{self._publisher.topic_name} is now {kind}, as its subscriber wants"
            )

    def problems(self) -> Iterator[Problem]:
        return velocity_problems(self._node, self._is_stamped)

    def send(self, speed: float, turn_rate: float) -> None:
        twist = Twist(linear=Vector3(x=speed), angular=Vector3(z=turn_rate))
        header = Header(stamp=self._node.get_clock().now().to_msg())
        self._publisher.publish(TwistStamped(header=header, twist=twist) if self._is_stamped else twist)

    def _open(self, is_stamped: bool) -> None:
        self._is_stamped = is_stamped
        self._publisher = self._node.create_publisher(TwistStamped if is_stamped else Twist, VELOCITY, QUEUE)
