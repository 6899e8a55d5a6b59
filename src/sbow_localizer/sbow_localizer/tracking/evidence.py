"""What one view says: which place it shows if it is on the map, and whether it is on the map at all."""

import math
from dataclasses import dataclass

import numpy as np

from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.matching.ranking import likeliest
from sbow_localizer.matching.view import View
from sbow_localizer.tracking.candidates import Candidates, find_candidates
from sbow_localizer.tracking.layout import Layout
from sbow_localizer.tracking.verification import Verification, verify

EXPECTED_PLACES = 8
GAIN = 50.0  # log-likelihood per unit of similarity
RIVALS = 5
RIVAL_DISTANCE = 5.0  # spacings
ASSUMED_RIVAL = 0.15  # the similarity of the rivals that a small map lacks
CLOSE_RIVAL = 0.8  # of the best similarity
LEAD_GAIN, MAX_LEAD = 35.0, 2.5
LOOK_ALIKE_FACTOR, LOOK_ALIKE_BASE = 2.5, -0.1  # a look-alike's similarity, from that of the rivals
LEAST_LOOK_ALIKE = 0.16
LOOK_ALIKE_SUPPORT, SUPPORT_GAIN = 0.37, 25.0


@dataclass(frozen=True)
class Evidence:
    likelihoods: np.ndarray  # of every place, against the likeliest
    # Two factors for the odds of being on the map:
    agreement: float  # the match is where the prior expected it, and leads its rivals
    proof: float  # it is better than a look-alike's; at least 1
    match: float  # how well the view fits its keyframe, whatever the rivals: 0 to 1
    place: int  # the likeliest one, after this view
    keyframe: int
    is_elsewhere: bool  # far from the place that was likeliest before
    verification: Verification


def gather_evidence(keyframe_map: KeyframeMap, layout: Layout, view: View, prior: np.ndarray) -> Evidence:
    found = find_candidates(keyframe_map, view, likeliest(prior, EXPECTED_PLACES))
    best = int((np.log(prior[found.places]) + GAIN * found.similarity).argmax())
    checked = _verify(keyframe_map, view, found, best)

    far = np.flatnonzero(layout.distances(found.places[best], found.places) > RIVAL_DISTANCE)
    rivals = far[np.argsort(-found.similarity[far])[:RIVALS]]
    rival_similarity = np.append(found.similarity[rivals], [ASSUMED_RIVAL] * RIVALS)[:RIVALS].mean()
    rival_support = LOOK_ALIKE_SUPPORT
    is_close = len(rivals) and found.similarity[rivals[0]] > CLOSE_RIVAL * found.similarity[best]
    if is_close and checked.support > LOOK_ALIKE_SUPPORT:
        rival_support = max(rival_support, _verify(keyframe_map, view, found, rivals[0]).support)

    similarity = float(found.similarity[best])
    quartile = np.interp(0.25, np.linspace(0, 1, len(found.places)), np.sort(found.similarity))
    likelihoods = np.full(len(layout), np.exp(GAIN * (quartile - similarity)))
    likelihoods[found.places] = np.exp(GAIN * (found.similarity.astype(float) - similarity))
    # Similarity falls with the change of light and rises with the sameness of a map, so it is judged
    # against the rivals: the best places far from this one.
    lead = min(LEAD_GAIN * (similarity - rival_similarity), MAX_LEAD)
    look_alike = max(LOOK_ALIKE_FACTOR * rival_similarity + LOOK_ALIKE_BASE, LEAST_LOOK_ALIKE)
    proof = GAIN * max(similarity - look_alike, 0) + SUPPORT_GAIN * max(checked.support - rival_support, 0)
    return Evidence(
        likelihoods=likelihoods,
        agreement=float(prior @ likelihoods) * math.exp(lead),
        proof=math.exp(proof),
        match=min(max(similarity + checked.support, 0), 1),
        place=int(found.places[best]),
        keyframe=int(found.keyframes[best]),
        is_elsewhere=bool(layout.distances(int(prior.argmax()), found.places[[best]])[0] > RIVAL_DISTANCE),
        verification=checked,
    )


def _verify(keyframe_map: KeyframeMap, view: View, found: Candidates, index: int) -> Verification:
    return verify(keyframe_map, view, found.keyframes[index], found.offsets[index], found.drops[index])
