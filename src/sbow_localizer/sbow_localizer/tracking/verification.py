"""Checks a candidate in detail: do the keyframe's corners reappear in the view, and from what pose?"""

from dataclasses import dataclass
from statistics import median

import numpy as np

from placewise_core.inference.identity import GRID_COLUMNS, GRID_ROWS
from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.matching.corners import CORNERS, HEIGHT, WIDTH, decode_edges, track
from sbow_localizer.matching.grid_match import patch_offsets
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
    landmarks = landmarks[np.isfinite(landmarks[:, 0])]
    column, row = (landmarks[:, :2] * [GRID_COLUMNS / WIDTH, GRID_ROWS / HEIGHT]).astype(int).T
    across = patch_offsets(view.descriptors, keyframe_map.descriptors[keyframe], offset, drop)[row, column]
    guesses = landmarks[:, :2] + np.column_stack([across * WIDTH, np.full(len(across), drop * HEIGHT)])
    in_view = view.framing.shows(guesses)
    landmarks = landmarks[in_view]
    corners = np.ascontiguousarray(landmarks[:, :2])
    tracks = track(decode_edges(keyframe_map.edges[keyframe]), corners, view.edges, guesses[in_view])
    if (found := int(tracks.found.sum())) >= MIN_TRACKS:
        offset = median((tracks.ends - corners)[tracks.found, 0].tolist()) / WIDTH
    usable = tracks.found & np.isfinite(landmarks[:, 2])
    return Verification(
        found / max(len(corners), CORNERS / 2), offset, landmarks[usable], tracks.ends[usable]
    )
