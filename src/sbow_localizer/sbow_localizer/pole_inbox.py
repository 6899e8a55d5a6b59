"""Pairs each frame with its poles, which come from the planner node in this process or in another."""

from collections import deque
from collections.abc import Callable

from std_msgs.msg import Header

from placewise_core.frames import Frame
from placewise_core.inference.heads import Features
from placewise_core.ros.node import FrameNode
from placewise_core.ros.topics import LANDMARKS, QUEUE
from placewise_core.values import Pole
from placewise_msgs.msg import PoleLandmarks

PATIENCE_SECONDS = 0.1


class PoleInbox:
    """A frame waits briefly for its poles, and then goes on without them."""

    def __init__(
        self, node: FrameNode, deliver: Callable[[Header, Frame, Features, list[Pole]], None]
    ) -> None:
        self._node, self._deliver = node, deliver
        self._waiting: tuple[Header, Frame, Features] | None = None
        self._heard: deque[PoleLandmarks] = deque(maxlen=QUEUE)
        self._subscription = node.input(PoleLandmarks, LANDMARKS, self._on_landmarks, QUEUE)
        self._timer = node.paused_timer(PATIENCE_SECONDS, self._release)

    def clear(self) -> None:
        self._waiting = None
        self._timer.cancel()

    def submit(self, header: Header, frame: Frame, features: Features) -> None:
        self._release()
        if (poles := self._node.feed.poles) is not None:
            self._deliver(header, frame, features, poles)
            return
        self._waiting = header, frame, features
        if not self._node.count_publishers(self._subscription.topic_name):
            self._node.get_logger().info(
                f"no poles on {self._subscription.topic_name}; going on without", once=True
            )
            self._release()
        elif self._poles_for(header) is None:
            self._timer.reset()
        else:
            self._release()

    def _on_landmarks(self, message: PoleLandmarks) -> None:
        self._heard.append(message)
        if self._waiting and message.header.stamp == self._waiting[0].stamp:
            self._release()

    def _poles_for(self, header: Header) -> list[Pole] | None:
        for message in reversed(self._heard):
            if message.header.stamp == header.stamp:
                return [Pole(p.x, p.y_top, p.y_bottom, p.score, p.bearing) for p in message.poles]
        return None

    def _release(self) -> None:
        if waiting := self._waiting:
            self.clear()
            self._deliver(*waiting, self._poles_for(waiting[0]) or [])
