"""How far the solved poses have kept in step with the odometry."""

import math
from dataclasses import dataclass, replace

from placewise_core.geometry import Pose
from sbow_localizer.tracking.fix import Estimate

LOOSEST = 0.45  # metres of deviation
TOLERANCE, DRIFT = 0.2, 0.05  # metres, and a share of the distance
YAW_TOLERANCE = math.radians(3)
LONGEST_GAP = 0.8  # metres
RENEWED_AFTER = 2.0
NEAR = 1.0
LOOK_ALIKE_METRES, GAIN = 1.0, 3.5  # log-odds for each further metre


@dataclass(frozen=True)
class Streak:
    """A look-alike has one thing in the right place, such as a door; the right place has everything."""

    start: Pose  # on the map
    start_odometry: Pose
    last_odometry: Pose  # at the last pose that fitted
    metres: float = 0.0

    def expected(self, odometry: Pose) -> Pose:
        return self.start.after(self.start_odometry.motion_to(odometry))

    def proof(self, pose: Pose, odometry: Pose) -> float:
        """A factor for the odds of being on the map."""
        is_near = self.expected(odometry).distance_to(pose) < NEAR
        return math.exp(GAIN * min(max(self.metres - LOOK_ALIKE_METRES, 0), 3) * is_near)


def continued(streak: Streak | None, estimate: Estimate, odometry: Pose | None) -> Streak | None:
    if odometry is None:
        return None
    if streak and streak.last_odometry.distance_to(odometry) > LONGEST_GAP:
        streak = None
    if estimate.deviation > LOOSEST:
        return streak
    if streak:
        expected = streak.expected(odometry)
        away = streak.start_odometry.distance_to(odometry)
        if (
            expected.distance_to(estimate.pose) < TOLERANCE + DRIFT * away
            and expected.angle_to(estimate.pose) < YAW_TOLERANCE
        ):
            streak = replace(
                streak,
                last_odometry=odometry,
                metres=streak.metres + streak.last_odometry.distance_to(odometry),
            )
            return (
                replace(streak, start=estimate.pose, start_odometry=odometry)
                if away > RENEWED_AFTER
                else streak
            )
    return streak if streak and streak.metres > LONGEST_GAP / 2 else Streak(estimate.pose, odometry, odometry)
