"""Joins the pole detector and the localizer into the planner's training environment."""

import numpy as np

from placewise.sightings import Lookout
from placewise_core.errors import FileError
from placewise_core.geometry import travelled
from placewise_core.recordings import Recording
from placewise_core.values import BeliefSummary
from pole_nbv_planner.landmarks import landmark_vector
from pole_nbv_planner.planning.environment import RouteEnvironment
from sbow_localizer.maps.building import Sighting
from sbow_localizer.tracking.fix import AnyLocalizer

RIGHT_WITHIN = 1.5  # metres


class RecordedLocalizer:
    def __init__(self, localizer: AnyLocalizer, sightings: list[Sighting]) -> None:
        self._localizer, self._sightings = localizer, sightings

    def reset(self) -> None:
        self._localizer.reset()

    def look(self, frame: int) -> tuple[BeliefSummary, bool]:
        fix, truth = self._localizer.update(*self._sightings[frame]), self._sightings[frame][0].true_pose
        return fix.summary, truth is not None and truth.distance_to(fix.pose) <= RIGHT_WITHIN


def route_environment(localizer: AnyLocalizer, recording: Recording, device: str) -> RouteEnvironment:
    if not (recording.has_poses and localizer.keyframes.is_metric):
        raise FileError(recording.path, "planning needs poses, in the recording and in the map")
    sightings = list(Lookout(device).watch(recording.with_progress()))
    travel = travelled([frame.true_pose for frame, _, _ in sightings if frame.true_pose])
    vectors = np.array([landmark_vector(poles, frame.width) for frame, _, poles in sightings])
    return RouteEnvironment(travel, vectors, RecordedLocalizer(localizer, sightings))
