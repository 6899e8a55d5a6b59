"""Draws on frames."""

from collections.abc import Iterable

import cv2
import numpy as np

from placewise_core.frames import Frame
from placewise_core.images import encode_jpeg
from placewise_core.values import Pole, confident

POLE_COLOUR = (90, 255, 60)
SIDE = 560


def draw_poles(image: np.ndarray, poles: Iterable[Pole], side: int = SIDE) -> np.ndarray:
    """A copy with that longer side, and a box round each confident pole."""
    zoom = side / max(image.shape[:2])
    image = cv2.resize(image, (round(zoom * image.shape[1]) or 1, round(zoom * image.shape[0]) or 1))
    for pole in confident(poles):
        x, top, bottom = (round(zoom * value) for value in (pole.x, pole.y_top, pole.y_bottom))
        cv2.rectangle(image, (x - side // 80, top), (x + side // 80, bottom), POLE_COLOUR, round(side / 280))
    return image


def with_poles(frame: Frame, poles: Iterable[Pole]) -> bytes:
    return encode_jpeg(draw_poles(frame.image, poles), 85)
