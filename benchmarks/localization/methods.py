"""The localizers under test. Each is made from the sightings of a map's drive."""

from collections.abc import Callable, Sequence

import numpy as np

from placewise_core.frames import Frame
from placewise_core.inference.heads import LOCAL_FEATURES, PICTURE, Features
from placewise_core.values import BeliefSummary, Pole
from sbow_localizer.maps.building import Sighting, build_map
from sbow_localizer.maps.keyframes import KeyframeWriter
from sbow_localizer.matching.vocabulary import cluster, unit
from sbow_localizer.paper.localizer import PaperLocalizer
from sbow_localizer.paper.orb_map import build_orb_map, fit_vocabulary, orb_features
from sbow_localizer.paper.tf_idf import TfIdfIndex
from sbow_localizer.tracking.fix import AnyLocalizer, Fix, at_keyframe
from sbow_localizer.tracking.localizer import Localizer

VLAD_CLUSTERS = 32


class WithoutPoles(Localizer):
    def update(self, frame: Frame, features: Features, poles: Sequence[Pole] = ()) -> Fix:
        return super().update(frame, features)


class Retrieval:
    """Takes the best-scoring keyframe for each frame, and cannot doubt it."""

    def __init__(self, sightings: Sequence[Sighting], score: Callable[[Features], np.ndarray]) -> None:
        writer = KeyframeWriter("map", keep_pictures=False, scratch=None)
        for frame, _, _ in sightings:
            writer.add(frame)
        self.keyframes, self._score = writer.finish(), score

    def reset(self) -> None:
        pass

    def update(self, frame: Frame, features: Features, poles: Sequence[Pole]) -> Fix:
        best = int(self._score(features).argmax())
        estimate = at_keyframe(self.keyframes.pose(best), 0, None, 1)
        return Fix(BeliefSummary(True, 1, 0), best, estimate, 0, np.array([best]), np.ones(1))


def orb_words(sightings: Sequence[Sighting]) -> Retrieval:
    found = [orb_features(features[PICTURE]) for _, features, _ in sightings]
    vocabulary = fit_vocabulary(found)
    index = TfIdfIndex.build([each.words(vocabulary) for each in found], len(vocabulary))
    return Retrieval(
        sightings, lambda features: index.search(orb_features(features[PICTURE]).words(vocabulary))
    )


def dino_vlad(sightings: Sequence[Sighting]) -> Retrieval:
    """AnyLoc's recipe on the patches of our trunk."""

    def patches(features: Features) -> np.ndarray:
        return unit(features[LOCAL_FEATURES].reshape(-1, features[LOCAL_FEATURES].shape[-1]))

    sample = np.concatenate([patches(features) for _, features, _ in sightings[:: len(sightings) // 200 + 1]])
    centres = cluster(sample, VLAD_CLUSTERS)

    def vlad(features: Features) -> np.ndarray:
        own = patches(features)
        members = np.eye(len(centres), dtype=np.float32)[(own @ centres.T).argmax(axis=1)].T
        return unit(unit(members @ own - members.sum(axis=1, keepdims=True) * centres).ravel())

    database = np.stack([vlad(features) for _, features, _ in sightings])
    return Retrieval(sightings, lambda features: database @ vlad(features))


METHODS: dict[str, Callable[[Sequence[Sighting]], AnyLocalizer]] = {
    "default": lambda sightings: Localizer(build_map("map", sightings, keep_pictures=False)),
    "default, no poles": lambda sightings: WithoutPoles(build_map("map", sightings, keep_pictures=False)),
    "paper": lambda sightings: PaperLocalizer(build_orb_map("map", sightings, keep_pictures=False)),
    "ORB words": orb_words,
    "DINOv2 VLAD": dino_vlad,
    "fast": lambda sightings: Localizer(build_map("map", sightings, keep_pictures=False, preset="fast")),
}
