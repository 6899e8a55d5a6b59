"""What one view says about each place of a map."""

from dataclasses import dataclass

import numpy as np

from sbow_localizer.grid_match import match_grids
from sbow_localizer.keyframe_map import KeyframeMap
from sbow_localizer.layout import Layout, likeliest

SHORTLIST = 32
RIVALS = 5
RIVAL_DISTANCE = 5.0  # spacings
ASSUMED_RIVAL = 0.2  # the similarity of the rivals that a small map lacks
# A place has to beat RIVAL_FACTOR x its rivals + MARGIN before the view speaks for it.
RIVAL_FACTOR = 1.3
MARGIN = 0.02
GAIN = 50.0  # log-likelihood per unit of similarity


@dataclass(frozen=True)
class Evidence:
    likelihoods: np.ndarray  # for every place, against an unmapped one
    # For the places that were compared closely:
    places: np.ndarray
    keyframes: np.ndarray
    offsets: np.ndarray


def gather_evidence(
    keyframe_map: KeyframeMap, layout: Layout, view: np.ndarray, expected: np.ndarray
) -> Evidence:
    """Compare the view with the places that its words suggest, and with the `expected` ones."""
    votes = keyframe_map.index.search(keyframe_map.vocabulary.quantize(view))
    starts = keyframe_map.place_starts
    places = np.union1d(likeliest(np.maximum.reduceat(votes, starts), SHORTLIST), expected)
    runs = zip(starts[places].tolist(), np.append(starts, len(votes))[places + 1].tolist(), strict=True)
    keyframes = np.array(
        [start + votes[start:end].argmax() if end - start > 1 else start for start, end in runs]
    )
    similarity, offsets = match_grids(view, keyframe_map.descriptors[keyframes])

    # Similarity falls with the change of light and rises with the sameness of a map. What holds
    # everywhere is that the true place stands out from the best of those far from it.
    far = layout.distances(places[similarity.argmax()], places) > RIVAL_DISTANCE
    rivals = np.append(np.sort(similarity[far])[::-1], [ASSUMED_RIVAL] * RIVALS)[:RIVALS]
    everywhere = np.full(len(layout), np.percentile(similarity, 25), float)
    everywhere[places] = similarity
    likelihoods = np.exp(GAIN * (everywhere - RIVAL_FACTOR * rivals.mean() - MARGIN))
    return Evidence(likelihoods, places, keyframes, offsets)
