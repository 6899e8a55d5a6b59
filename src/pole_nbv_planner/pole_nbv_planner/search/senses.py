"""The newest inputs of a search."""

import numpy as np

from placewise_core.freshness import Freshness
from placewise_core.geometry import ORIGIN, Pose
from placewise_core.odometry import OdometryTrack
from placewise_core.scans import Scan
from placewise_core.values import BeliefSummary

ODOMETRY, IMAGES, SCAN = "odometry", "camera images", "laser scan"
LANDMARKS, STATUS = "landmarks", "localizer status"
MAX_OUTPUT_DELAY = 1.5  # seconds; landmarks and status carry their image's stamp, and inference takes time
KEPT_SECONDS = 4.0


class Senses:
    """Each input comes with its stamp and the time of its arrival, both on the ROS clock."""

    def __init__(self) -> None:
        self.odometry = ORIGIN
        self.vector = np.zeros(0)
        self.belief = BeliefSummary(False, 0, 1)
        self.scan: Scan | None = None
        self.inputs = {name: Freshness(name) for name in (ODOMETRY, IMAGES)}
        self.inputs |= {name: Freshness(name, MAX_OUTPUT_DELAY) for name in (LANDMARKS, STATUS)}
        self._scans, self._track = Freshness(SCAN), OdometryTrack(KEPT_SECONDS)

    def hear_odometry(self, pose: Pose, stamp: float, now: float) -> None:
        if self.inputs[ODOMETRY].hear(stamp, now):
            self.odometry = pose
            self._track.add(stamp, pose)

    def hear_camera(self, stamp: float, now: float) -> None:
        """A lost camera shows here first, by as long as a frame takes."""
        self.inputs[IMAGES].hear(stamp, now)

    def hear_landmarks(self, vector: np.ndarray, stamp: float, now: float) -> None:
        if self.inputs[LANDMARKS].hear(stamp, now):
            self.vector = vector

    def hear_belief(self, belief: BeliefSummary, stamp: float, now: float) -> None:
        if self.inputs[STATUS].hear(stamp, now):
            self.belief = belief

    def hear_scan(self, scan: Scan, stamp: float, now: float) -> None:
        """From now on the scan is in use, and needed like the other inputs."""
        if self._scans.hear(stamp, now):
            self.scan, self.inputs[SCAN] = scan, self._scans

    def give_up_silent_scan(self, now: float, seconds: float) -> None:
        """Between searches: a laser that has stopped counts as none."""
        if self.scan and self._scans.is_silent(now, seconds):
            self.scan = None
            del self.inputs[SCAN]

    def pose_at(self, name: str) -> Pose:
        """The odometry at an input's stamp, or the newest if that is older."""
        return self._track.at(self.inputs[name].stamp) or self.odometry

    def faults(self, now: float) -> list[str]:
        """Why the robot may not move. What follows from the images is named only if they are sound."""
        found = {name: fault for name, each in self.inputs.items() if (fault := each.fault(now))}
        return [
            fault for name, fault in found.items() if IMAGES not in found or name not in (LANDMARKS, STATUS)
        ]

    def are_all_since(self, stamp: float) -> bool:
        return all(each.stamp >= stamp for each in self.inputs.values())
