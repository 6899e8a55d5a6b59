"""Finds the keyframes that a view may show, and compares it with each."""

from typing import NamedTuple

import numpy as np

from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.retrieval.block_match import match_blocks
from sbow_localizer.retrieval.ranking import likeliest
from sbow_localizer.retrieval.shortlist import finer_scores

SHORTLIST = {"default": 20, "fast": 12}
LARGE_MAP, LONGLIST = 1000, 100  # places
NONE = np.zeros(0, int)


class Candidates(NamedTuple):
    keyframes: np.ndarray  # one for each place
    similarity: np.ndarray
    volume: np.ndarray  # as in BlockMatches


class Retriever:
    def __init__(self, keyframe_map: KeyframeMap) -> None:
        self._map = keyframe_map
        self._starts = np.flatnonzero(np.diff(keyframe_map.place_ids, prepend=-1))
        self._ends = np.append(self._starts[1:], len(keyframe_map.place_ids))

    def find(
        self,
        descriptors: np.ndarray,
        weights: np.ndarray,
        expected: np.ndarray = NONE,
        count: int | None = None,
        allowed: np.ndarray | None = None,
    ) -> Candidates:
        """The best `count` places among the `allowed` keyframes, and the places of the `expected` ones."""
        keyframe_map, count = self._map, count or SHORTLIST[self._map.preset]
        scores = keyframe_map.shortlist.scores(descriptors)
        if allowed is not None:
            scores[~allowed] = -np.inf
        by_place = np.maximum.reduceat(scores, self._starts) if len(self._starts) < len(scores) else scores
        if len(by_place) > LARGE_MAP and count < LONGLIST:
            places = likeliest(by_place, LONGLIST)
            finer = finer_scores(descriptors, keyframe_map.descriptors[self._best_of(places, scores)])
            places = places[likeliest(np.where(by_place[places] > -np.inf, finer, -np.inf), count)]
        else:
            places = likeliest(by_place, count)
        places = np.union1d(places[by_place[places] > -np.inf], keyframe_map.place_ids[expected])
        keyframes = self._best_of(places, scores)
        matches = match_blocks(
            descriptors, weights, keyframe_map.descriptors[keyframes], keyframe_map.masks[keyframes]
        )
        return Candidates(keyframes, *matches)

    def _best_of(self, places: np.ndarray, scores: np.ndarray) -> np.ndarray:
        keyframes, ends = self._starts[places], self._ends[places]
        for index in np.flatnonzero(ends - keyframes > 1):
            keyframes[index] += scores[keyframes[index] : ends[index]].argmax()
        return keyframes
