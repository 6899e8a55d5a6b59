"""An occupancy grid, as Nav2's map server publishes it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from placewise_core.geometry import Pose
from placewise_core.messages import planar_pose

OCCUPIED_FROM, FREE_UP_TO = 65, 25  # percent, as the map server's defaults


@dataclass(frozen=True, eq=False)
class OccupancyGrid:
    is_occupied: np.ndarray  # rows along y, columns along x
    is_free: np.ndarray
    origin: Pose  # of the outer corner of the first cell
    resolution: float  # metres


def grid_from_message(message: Any) -> OccupancyGrid | None:
    """None if it is empty or malformed."""
    info, values = message.info, np.asarray(message.data, np.int8)
    origin = planar_pose(info.origin)
    if not (0 < len(values) == info.width * info.height and info.resolution > 0 and origin.is_possible):
        return None
    values = values.reshape(info.height, info.width)
    return OccupancyGrid(
        values >= OCCUPIED_FROM, (values >= 0) & (values <= FREE_UP_TO), origin, info.resolution
    )
