"""Draws on frames."""

from collections.abc import Iterable

import cv2
import numpy as np

from placewise_core.frames import Frame
from placewise_core.images import encode_jpeg
from placewise_core.values import Pole, confident

POLE_COLOUR = (90, 255, 60)
SIDE = 560
CAPTION_HEIGHT = 26


def draw_poles(frame: Frame, poles: Iterable[Pole], side: int = SIDE) -> np.ndarray:
    """A copy with that longer side, and a box round each confident pole."""
    zoom = side / max(frame.width, frame.height)
    image = cv2.resize(frame.image, (round(zoom * frame.width) or 1, round(zoom * frame.height) or 1))
    for pole in confident(poles):
        x, top, bottom = (round(zoom * value) for value in (pole.x, pole.y_top, pole.y_bottom))
        cv2.rectangle(image, (x - side // 80, top), (x + side // 80, bottom), POLE_COLOUR, round(side / 280))
    return image


def with_caption(image: np.ndarray, caption: str) -> np.ndarray:
    image[:CAPTION_HEIGHT] //= 4
    cv2.putText(image, caption, (8, 18), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255, 255, 255), 1, cv2.LINE_AA)
    return image


def with_poles(frame: Frame, poles: Iterable[Pole]) -> bytes:
    return encode_jpeg(draw_poles(frame, poles), 85)
