"""One sweep of a planar laser."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Scan:
    angles: np.ndarray  # of each beam, from the base's heading
    ranges: np.ndarray  # as in REP 117: +inf for nothing in range, -inf for too close, NaN for no reading
    range_min: float
    range_max: float
    origin: tuple[float, float]  # of the beams, on the base


def scan_from_message(message: Any, mount: np.ndarray) -> Scan:
    """`mount` is the laser's 4x4 pose on the base. It may be turned, tilted or upside down."""
    ranges = np.array(message.ranges, float)
    own = message.angle_min + message.angle_increment * np.arange(len(ranges))
    x, y = mount[:2, :2] @ [np.cos(own), np.sin(own)]
    level = np.hypot(x, y)  # how much of a beam's length lies along the floor
    least = float(level.min(initial=1))
    is_return = (ranges >= message.range_min) & (ranges <= message.range_max)
    ranges = np.where(is_return, ranges * level, np.where(np.isinf(ranges), ranges, np.nan))
    origin = (float(mount[0, 3]), float(mount[1, 3]))
    return Scan(np.arctan2(y, x), ranges, message.range_min * least, message.range_max * least, origin)
