"""The route of the street world: an anticlockwise rectangle with round corners."""

import math

from placewise_core.geometry import Pose

STRAIGHTS = (24.0, 12.0, 24.0, 12.0)
RADIUS = 5.0
CORNER = RADIUS * math.pi / 2
LENGTH = sum(STRAIGHTS) + 4 * CORNER


def pose_along(travel: float, left: float = 0.0) -> Pose:
    """The pose `travel` metres from the start and `left` metres to the left of the centre line."""
    remaining, x, y, yaw = travel % LENGTH, 0.0, 0.0, 0.0
    for straight in STRAIGHTS:
        ahead = min(remaining, straight)
        turned = yaw + min(remaining - ahead, CORNER) / RADIUS
        x += ahead * math.cos(yaw) + RADIUS * (math.sin(turned) - math.sin(yaw))
        y += ahead * math.sin(yaw) - RADIUS * (math.cos(turned) - math.cos(yaw))
        remaining, yaw = max(remaining - straight - CORNER, 0.0), turned
    return Pose(x, y, yaw).after(Pose(0, left, 0))
