"""Notices a focal length that does not fit the pictures. A pose would take that for a step forwards."""

import math
from collections import deque
from statistics import median
from typing import NamedTuple

UNSURE_DEVIATION, SURE_DEVIATION = 0.1, 0.01  # of its logarithm, before any view and once it is confirmed
TELLING_DEVIATION = 0.06
LARGEST_CHANGE = 0.04
REMEMBERED_VIEWS, LEAST_VIEWS = 7, 3


class FocalChange(NamedTuple):
    """To the logarithm of the focal length, which would fit a view best."""

    change: float
    deviation: float


class FocalCheck:
    def __init__(self) -> None:
        self._changes: deque[float] = deque(maxlen=REMEMBERED_VIEWS)
        self._camera: object = None

    @property
    def change(self) -> float:
        return median(self._changes or [0.0])

    @property
    def is_wrong(self) -> bool:
        return len(self._changes) >= LEAST_VIEWS and abs(self.change) > LARGEST_CHANGE

    @property
    def is_confirmed(self) -> bool:
        """Then it is measured no more."""
        return len(self._changes) == REMEMBERED_VIEWS and not self.is_wrong

    @property
    def warning(self) -> str:
        return (
            f"the calibration does not fit the pictures: their focal length is about "
            f"{math.exp(self.change):.2f} times the one in use, so no pose is given. "
            "Calibrate this camera, and supply its camera info or --calibration"
        )

    def follow(self, camera: object) -> None:
        """Another calibration is checked afresh."""
        if camera != self._camera:
            self._camera = camera
            self._changes.clear()

    def information(self, is_maps_camera: bool) -> float:
        return (SURE_DEVIATION if is_maps_camera or self.is_confirmed else UNSURE_DEVIATION) ** -2

    def add(self, measured: FocalChange) -> None:
        """From a new view whose place, or a twin of it, is sure."""
        if measured.deviation < max(TELLING_DEVIATION, abs(measured.change) / 3):
            self._changes.append(measured.change)

    def doubts(self, measured: FocalChange | None) -> bool:
        """Whether the calibration is wrong, or this view is among the first to say so."""
        if self.is_wrong or not measured or len(self._changes) >= LEAST_VIEWS:
            return self.is_wrong
        return abs(measured.change) > max(LARGEST_CHANGE, 2.5 * measured.deviation)
