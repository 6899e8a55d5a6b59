"""One sweep of a planar laser."""

from dataclasses import dataclass

import numpy as np

from placewise_core.geometry import Pose


@dataclass(frozen=True)
class Scan:
    angles: np.ndarray  # anticlockwise from above, from the mount's heading
    ranges: np.ndarray  # as in REP 117: +inf for nothing in range, -inf for too close, NaN for no reading
    range_min: float
    range_max: float
    mount: Pose  # on the base
