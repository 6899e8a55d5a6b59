"""Checks a candidate in detail: do the keyframe's corners reappear in the view, and from what pose?"""

from dataclasses import dataclass

import numpy as np

from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.matching.corners import CORNERS, HEIGHT, WIDTH, decode_edges, track
from sbow_localizer.matching.view import View

MIN_TRACKS = 15


@dataclass(frozen=True)
class Verification:
    support: float  # the share of the corners in view that were found
    offset: float
    landmarks: np.ndarray  # those found that have a depth
    seen: np.ndarray  # where they were found


def verify(keyframe_map: KeyframeMap, view: View, keyframe: int, offset: float, drop: float) -> Verification:
    landmarks = keyframe_map.landmarks[keyframe].astype(np.float32)
    guesses = landmarks[:, :2] + [offset * WIDTH, drop * HEIGHT]
    in_view = ((guesses > 0) & (guesses < [WIDTH, HEIGHT])).all(axis=1)
    landmarks = landmarks[in_view]
    corners = np.ascontiguousarray(landmarks[:, :2])
    tracks = track(decode_edges(keyframe_map.edges[keyframe]), corners, view.edges, guesses[in_view])
    if (found := int(tracks.found.sum())) >= MIN_TRACKS:
        offset = float(np.median((tracks.ends - corners)[tracks.found, 0])) / WIDTH
    usable = tracks.found & np.isfinite(landmarks[:, 2])
    return Verification(
        found / max(len(corners), CORNERS / 2), offset, landmarks[usable], tracks.ends[usable]
    )
