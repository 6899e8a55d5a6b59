"""The newest inputs of a search."""

import numpy as np

from placewise_core.geometry import Pose
from placewise_core.scans import Scan
from placewise_core.values import BeliefSummary

ODOMETRY, IMAGES, SCAN = "odometry", "camera images", "laser scan"
LANDMARKS, STATUS = "landmarks", "localizer status"


class Senses:
    """Arrivals are timed on a steady clock, which runs when the ROS clock stops."""

    def __init__(self) -> None:
        self.odometry = Pose(0, 0, 0)
        self.vector = np.zeros(0)
        self.belief = BeliefSummary(False, 0, 1)
        self.belief_pose = self.odometry  # the odometry when the belief's picture was taken
        self.scan: Scan | None = None
        self.arrivals = dict.fromkeys((ODOMETRY, IMAGES, LANDMARKS, STATUS), -np.inf)

    def hear_odometry(self, pose: Pose, now: float) -> None:
        self.odometry, self.arrivals[ODOMETRY] = pose, now

    def hear_camera(self, now: float) -> None:
        """A lost camera shows here first, by as long as a frame takes."""
        self.arrivals[IMAGES] = now

    def hear_landmarks(self, vector: np.ndarray, now: float) -> None:
        self.vector, self.arrivals[LANDMARKS] = vector, now

    def hear_belief(self, belief: BeliefSummary, now: float, seen_from: Pose | None = None) -> None:
        self.belief, self.belief_pose, self.arrivals[STATUS] = belief, seen_from or self.odometry, now

    def hear_scan(self, scan: Scan, now: float) -> None:
        """From now on the scan is in use, and needed like the other inputs."""
        self.scan, self.arrivals[SCAN] = scan, now

    def give_up_scan_before(self, since: float) -> None:
        """Between searches: a laser that has stopped counts as none."""
        if self.arrivals.get(SCAN, since) < since:
            self.scan = None
            del self.arrivals[SCAN]

    def missing(self, since: float) -> list[str]:
        return [name for name, arrival in self.arrivals.items() if arrival < since]
