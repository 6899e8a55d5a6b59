"""From image messages to frames and their features, in the order of their stamps."""

import time
from typing import Any, NamedTuple

from std_msgs.msg import Header

from placewise_core.decoding import decode_message
from placewise_core.frames import Frame
from placewise_core.inference.heads import Features
from placewise_core.inference.perception import Perception
from placewise_core.messages import seconds
from placewise_core.optics import Optics
from placewise_core.timeline import Timeline


class Views(NamedTuple):
    started: float  # on the steady clock
    has_jumped: bool
    frames: list[tuple[Header, Frame, Features]]


class Viewer:
    """It works in a thread, so it reads nothing that the executor changes."""

    def __init__(self) -> None:
        self.timeline = Timeline[tuple[Header, Frame]]()

    def see(self, perception: Perception, message: Any, optics: Optics) -> Views:
        started, stamp = time.monotonic(), seconds(message.header.stamp)
        image, size = decode_message(message, reduced=True)
        frame = Frame(
            "",
            stamp,
            image,
            camera=optics.camera,
            mount=optics.mount,
            source_size=size,
            is_camera_assumed=optics.is_assumed,
        )
        return _views(perception, started, *self.timeline.add(stamp, (message.header, frame)))

    def flush(self, perception: Perception) -> Views:
        return _views(perception, time.monotonic(), *self.timeline.flush())


def _views(
    perception: Perception, started: float, has_jumped: bool, frames: list[tuple[Header, Frame]]
) -> Views:
    return Views(started, has_jumped, [(header, frame, perception.see(frame)) for header, frame in frames])
