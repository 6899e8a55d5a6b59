"""Notices a focal length that does not fit the pictures. A pose would take that for a step forwards."""

import math
from collections import deque
from statistics import median

UNSURE_DEVIATION, SURE_DEVIATION = 0.1, 0.01  # of its logarithm, before any view and once it is confirmed
TELLING_DEVIATION = 0.06
LARGEST_CHANGE = 0.07
REMEMBERED_VIEWS, LEAST_VIEWS = 9, 3


class FocalCheck:
    def __init__(self) -> None:
        self._changes: deque[float] = deque(maxlen=REMEMBERED_VIEWS)

    @property
    def is_wrong(self) -> bool:
        return len(self._changes) >= LEAST_VIEWS and abs(median(self._changes)) > LARGEST_CHANGE

    @property
    def warning(self) -> str:
        return (
            f"the calibration does not fit the pictures: their focal length is about "
            f"{math.exp(median(self._changes)):.2f} times the one in use, so no pose is given. "
            "Calibrate this camera, and supply its camera info or --calibration"
        )

    def information(self, is_maps_camera: bool) -> float:
        is_sure = is_maps_camera or (len(self._changes) >= LEAST_VIEWS and not self.is_wrong)
        return (SURE_DEVIATION if is_sure else UNSURE_DEVIATION) ** -2

    def add(self, change: float, deviation: float) -> None:
        """From a view whose place is sure."""
        if deviation < max(TELLING_DEVIATION, abs(change) / 3):
            self._changes.append(change)

    def doubts(self, change: float, deviation: float) -> bool:
        """Whether the calibration is wrong, or this view is the first to say so."""
        is_early = len(self._changes) < LEAST_VIEWS
        return self.is_wrong or (is_early and abs(change) > max(LARGEST_CHANGE, 3 * deviation))
