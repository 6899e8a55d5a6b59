"""The localizers under test. Each is made from the drives of a map, one for each floor."""

from collections.abc import Callable, Sequence

import numpy as np
from sift_pnp import SiftPnp, vlad

from placewise_core.frames import Frame
from placewise_core.inference.heads import LOCAL_FEATURES, PICTURE, Features
from placewise_core.values import BeliefSummary, Pole
from sbow_localizer.maps.building import Sighting, build_map
from sbow_localizer.maps.keyframe_map import KeyframeMap
from sbow_localizer.maps.keyframes import Floor, Keyframes, KeyframeWriter
from sbow_localizer.maps.merging import Addition
from sbow_localizer.paper.clustering import cluster
from sbow_localizer.paper.localizer import PaperLocalizer
from sbow_localizer.paper.orb_map import build_orb_map, fit_vocabulary, orb_features
from sbow_localizer.paper.tf_idf import TfIdfIndex
from sbow_localizer.retrieval.descriptors import unit
from sbow_localizer.tracking.fix import AnyLocalizer, Fix, at_keyframe
from sbow_localizer.tracking.localizer import Localizer

VLAD_CLUSTERS = 32

Floors = Sequence[Sequence[Sighting]]


def map_of(floors: Floors, preset: str = "default") -> KeyframeMap:
    built = build_map("map", floors[0], keep_pictures=False, preset=preset)
    for number, drive in enumerate(floors[1:]):
        floor = Floor(str(number), built.keyframes.is_metric)
        built = Addition(built, "map", drive, floor=floor, searches=False).unaligned()
    return built


class Retrieval:
    """Takes the best-scoring keyframe for each frame, and cannot doubt it."""

    def __init__(self, floors: Floors, score: Callable[[Features], np.ndarray]) -> None:
        self.keyframes, self._score = _keyframes(floors), score

    def reset(self) -> None:
        pass

    def update(self, frame: Frame, features: Features, poles: Sequence[Pole]) -> Fix:
        best = int(self._score(features).argmax())
        estimate = at_keyframe(self.keyframes, best, frame, 0, 1)
        return Fix(BeliefSummary(True, 1, 0), best, estimate, 0, np.array([best]), np.ones(1))


def orb_words(floors: Floors) -> Retrieval:
    found = [orb_features(features[PICTURE]) for _, features, _ in _together(floors)]
    vocabulary = fit_vocabulary(found)
    index = TfIdfIndex.build([each.words(vocabulary) for each in found], len(vocabulary))
    return Retrieval(floors, lambda features: index.search(orb_features(features[PICTURE]).words(vocabulary)))


def dino_vlad(floors: Floors) -> Retrieval:
    """AnyLoc's recipe on the patches of our trunk."""

    def patches(features: Features) -> np.ndarray:
        return unit(features[LOCAL_FEATURES].reshape(-1, features[LOCAL_FEATURES].shape[-1]))

    mapped = [features for _, features, _ in _together(floors)]
    centres = cluster(np.concatenate(list(map(patches, mapped[:: len(mapped) // 200 + 1]))), VLAD_CLUSTERS)
    database = np.stack([vlad(patches(features), centres) for features in mapped])
    return Retrieval(floors, lambda features: database @ vlad(patches(features), centres))


def _together(floors: Floors) -> list[Sighting]:
    return [sighting for drive in floors for sighting in drive]


def _keyframes(floors: Floors) -> Keyframes:
    writer = KeyframeWriter("map", keep_pictures=False, scratch=None)
    for frame, features, _ in _together(floors):
        writer.add(frame, features[PICTURE])
    return writer.finish()


METHODS: dict[str, Callable[[Floors], AnyLocalizer]] = {
    "default": lambda floors: Localizer(map_of(floors)),
    "fast": lambda floors: Localizer(map_of(floors, "fast")),
    "sift": lambda floors: SiftPnp(_keyframes(floors), _together(floors)),
    "paper": lambda floors: PaperLocalizer(build_orb_map("map", _together(floors), keep_pictures=False)),
    "orb": orb_words,
    "vlad": dino_vlad,
}
