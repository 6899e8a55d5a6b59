"""The belief on the map, as markers for RViz."""

import time

import numpy as np
from builtin_interfaces.msg import Duration
from visualization_msgs.msg import Marker

from placewise_core.geometry import Pose
from placewise_core.ros.conversions import pose_message
from placewise_core.ros.displays import GREEN, GREY, ORANGE, marker
from placewise_msgs.msg import LocalizationStatus
from sbow_localizer.maps.keyframes import Keyframes

MOST_DRAWN = 2000  # keyframes
REDRAW_SECONDS = 2.0
LEAST_SHOWN = 0.01  # probability


class BeliefMarkers:
    def __init__(self, keyframes: Keyframes) -> None:
        self._points, self._drawn = np.pad(keyframes.poses[:, :2], ((0, 0), (0, 1))), 0.0

    def __call__(self, status: LocalizationStatus) -> list[Marker]:
        frame, colour = status.map_frame, GREEN if status.state == status.LOCALIZED else ORANGE
        likely = np.array(status.candidate_keyframes)[np.array(status.candidate_probabilities) > LEAST_SHOWN]
        best = marker(
            frame, "best", Marker.ARROW, 0.12, colour, pose=pose_message(Pose(status.x, status.y, status.yaw))
        )
        best.scale.x = 0.8
        markers = [best, marker(frame, "candidates", Marker.SPHERE_LIST, 0.25, colour, self._points[likely])]
        if time.monotonic() - self._drawn > REDRAW_SECONDS:
            self._drawn, some = time.monotonic(), self._points[:: len(self._points) // MOST_DRAWN + 1]
            markers.append(
                marker(frame, "keyframes", Marker.SPHERE_LIST, 0.08, GREY, some, lifetime=Duration())
            )
        return markers
