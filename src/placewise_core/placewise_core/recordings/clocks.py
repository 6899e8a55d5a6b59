"""Finds a camera whose clock differs from the robot's.

The times of recording show the difference, but cannot tell it from images that were delayed on their way and
have true stamps. The pictures can: they move sideways when the odometry turns.
"""

from array import array
from collections.abc import Callable, Iterable
from itertools import islice

import cv2
import numpy as np

from placewise_core.frames import Frame
from placewise_core.geometry import Pose, motion_between

USUAL_DELAY, LONGEST_DELAY = 0.5, 30.0  # seconds, from a sensor to the recorder
PAIR_SECONDS, MOST_PAIRS = 0.2, 600
PICTURE_SIZE = (160, 120)
LEAST_PAIRS, LEAST_TURN = 10, 0.01  # radians of standard deviation
CONVINCING, CLEARLY_BETTER = 0.5, 0.6  # unexplained shares of the variance, and their ratio


class SourceClock:
    """The stamps of one source, against the times at which its messages were recorded."""

    def __init__(self) -> None:
        self.recorded, self.stamps = array("d"), array("d")

    def add(self, recorded: int, stamp: float) -> None:
        self.recorded.append(recorded * 1e-9)
        self.stamps.append(stamp)

    def lead_over(self, other: "SourceClock") -> float:
        """Seconds by which its stamps run ahead of the other's; 0 unless that is steady."""
        if not (self.stamps and other.stamps):
            return 0.0
        others = np.interp(self.recorded, other.recorded, np.subtract(other.stamps, other.recorded))
        low, lead, high = np.percentile(np.subtract(self.stamps, self.recorded) - others, [25, 50, 75])
        return float(lead) if high - low < abs(lead) / 4 else 0.0


def camera_clock_offset(
    lead: float, frames: Iterable[Frame], pose_at: Callable[[float], Pose | None]
) -> float | None:
    """Either `lead` or 0, whichever is proven; None if neither is. The frames are read only if needed."""
    if abs(lead) <= USUAL_DELAY:
        return 0.0
    if abs(lead) > LONGEST_DELAY:
        return lead
    pairs = list(islice(_sideways_shifts(frames), MOST_PAIRS))
    unexplained = {offset: _unexplained(pairs, offset, pose_at) for offset in (0.0, lead)}
    best, other = sorted(unexplained, key=unexplained.__getitem__)
    return best if unexplained[best] < min(CONVINCING, CLEARLY_BETTER * unexplained[other]) else None


def _sideways_shifts(frames: Iterable[Frame]) -> Iterable[tuple[float, float, float]]:
    """The stamps of two pictures in a row, and the median shift between them."""
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    earlier, then = None, 0.0
    for frame in frames:
        grey = cv2.cvtColor(
            cv2.resize(frame.image, PICTURE_SIZE, interpolation=cv2.INTER_AREA), cv2.COLOR_BGR2GRAY
        )
        if earlier is not None:
            yield then, frame.stamp, float(np.median(flow.calc(earlier, grey, None)[..., 0]))  # type: ignore[call-overload]
        earlier, then = grey, frame.stamp


def _unexplained(
    pairs: list[tuple[float, float, float]], offset: float, pose_at: Callable[[float], Pose | None]
) -> float:
    """The share of the shifts' variance that the turns at those times leave open."""
    known = [
        (shift, motion.yaw)
        for start, end, shift in pairs
        if (motion := motion_between(pose_at(start - offset), pose_at(end - offset)))
    ]
    if len(known) < LEAST_PAIRS or min(np.std(known, axis=0)) < LEAST_TURN:
        return 1.0
    return float(1 - np.corrcoef(np.transpose(known))[0, 1] ** 2)
