"""Draws on frames."""

from collections.abc import Iterable

import cv2

from placewise_core.frames import Frame
from placewise_core.images import encode_jpeg
from placewise_core.values import Pole, confident

POLE_COLOUR = (90, 255, 60)
SIDE = 560


def with_poles(frame: Frame, poles: Iterable[Pole]) -> bytes:
    """A JPEG with a box round each confident pole."""
    zoom = SIDE / max(frame.width, frame.height)
    image = cv2.resize(frame.image, (round(zoom * frame.width) or 1, round(zoom * frame.height) or 1))
    for pole in confident(poles):
        x, top, bottom = (round(zoom * value) for value in (pole.x, pole.y_top, pole.y_bottom))
        cv2.rectangle(image, (x - 7, top), (x + 7, bottom), POLE_COLOUR, 2)
    return encode_jpeg(image, 85)
