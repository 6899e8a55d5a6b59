"""Joins the pole detector and the localizer into the planner's training environment."""

from dataclasses import replace

import cv2
import numpy as np

from placewise_core.errors import FileError
from placewise_core.frames import Frame
from placewise_core.inference.heads import LOCAL_FEATURES, Features
from placewise_core.inference.perception import Perception
from placewise_core.recordings import Recording
from placewise_core.values import BeliefSummary
from pole_nbv_planner.detection.detector import PoleDetector
from pole_nbv_planner.landmarks import landmark_vector
from pole_nbv_planner.planning.environment import RouteEnvironment
from sbow_localizer.keyframe_map import KeyframeMap
from sbow_localizer.localizer import Localizer

RIGHT_WITHIN = 1.5  # metres


class RecordedLocalizer:
    def __init__(self, keyframe_map: KeyframeMap, views: list[tuple[Frame, Features]]) -> None:
        self._localizer, self._views = Localizer(keyframe_map), views

    def reset(self) -> None:
        self._localizer.reset()

    def look(self, frame: int) -> tuple[BeliefSummary, bool]:
        fix, truth = self._localizer.update(*self._views[frame]), self._views[frame][0].true_pose
        return fix.summary, truth is not None and truth.distance_to(fix.pose) <= RIGHT_WITHIN


def route_environment(keyframe_map: KeyframeMap, recording: Recording, device: str) -> RouteEnvironment:
    if not (recording.has_poses and keyframe_map.is_metric):
        raise FileError(recording.path, "planning needs poses, in the recording and in the map")
    detector = PoleDetector()
    views, vectors, positions = [], [], []
    for frame, features in Perception([detector.head], device).stream(recording):
        vectors.append(landmark_vector(detector.detect(frame, features), frame.width))
        positions.append(np.array(frame.true_pose)[:2])
        small = replace(frame, image=cv2.resize(frame.image, (64, 48)))
        views.append((small, {LOCAL_FEATURES: features[LOCAL_FEATURES]}))
    travel = np.cumsum(np.linalg.norm(np.diff(positions, axis=0, prepend=positions[:1]), axis=1))
    return RouteEnvironment(travel, np.array(vectors), RecordedLocalizer(keyframe_map, views))
