"""Finds the places that a view may show, and compares it with each."""

from dataclasses import dataclass

import numpy as np

from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.matching.grid_match import match_grids
from sbow_localizer.matching.pole_match import match_poles
from sbow_localizer.matching.ranking import likeliest
from sbow_localizer.matching.view import View

SHORTLIST = {"default": 48, "fast": 16}
POLE_WEIGHT = 0.02  # similarity for poles that agree completely


@dataclass(frozen=True)
class Candidates:
    places: np.ndarray
    keyframes: np.ndarray  # the best of each place
    similarity: np.ndarray
    offsets: np.ndarray
    drops: np.ndarray


def find_candidates(
    keyframe_map: KeyframeMap, view: View, expected: np.ndarray, count: int | None = None
) -> Candidates:
    """The places that the view's words suggest, and the `expected` ones."""
    votes = keyframe_map.index.search(keyframe_map.vocabulary.resemblance(view.descriptors))
    starts = keyframe_map.place_starts
    by_place = np.maximum.reduceat(votes, starts) if len(starts) < len(votes) else votes
    places = np.union1d(likeliest(by_place, count or SHORTLIST[keyframe_map.preset]), expected)
    keyframes, ends = starts[places], np.append(starts, len(votes))[places + 1]
    for index in np.flatnonzero(ends - keyframes > 1):
        keyframes[index] += votes[keyframes[index] : ends[index]].argmax()
    similarity, offsets, drops = match_grids(view.descriptors, keyframe_map.descriptors[keyframes])
    agreement, offsets = match_poles(view.poles, keyframe_map.poles[keyframes], offsets)
    return Candidates(places, keyframes, similarity + POLE_WEIGHT * agreement, offsets, drops)
