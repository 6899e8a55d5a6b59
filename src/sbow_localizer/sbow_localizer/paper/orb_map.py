"""The paper's map: ORB features as spatial words, placed relative to a pole, on an inverted file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from placewise_core.errors import FileError
from placewise_core.frames import Frame
from placewise_core.inference.heads import PICTURE
from placewise_core.values import Pole, confident
from sbow_localizer.maps.building import Sighting
from sbow_localizer.maps.keyframes import Keyframes, KeyframeWriter
from sbow_localizer.paper.clustering import cluster
from sbow_localizer.paper.tf_idf import TfIdfIndex
from sbow_localizer.retrieval.descriptors import unit

FEATURES = 500
WORDS = 4096
VOCABULARY_FEATURES = 40_000
CELLS_ACROSS, CELLS_DOWN = 8, 2  # over x - x_pole from -1 to 1 image widths, and over y


@dataclass(frozen=True)
class OrbFeatures:
    points: np.ndarray  # fractions of the width and height
    bits: np.ndarray  # 32 bytes each

    def words(self, vocabulary: np.ndarray) -> np.ndarray:
        return (_signs(self.bits) @ vocabulary.T).argmax(axis=1)

    def spatial_words(self, vocabulary: np.ndarray, pole: float) -> np.ndarray:
        """None at all for a view without a pole."""
        if np.isnan(pole):
            return np.zeros(0, int)
        across = ((self.points[:, 0] - pole + 1) / 2 * CELLS_ACROSS).astype(int)
        down = (self.points[:, 1] * CELLS_DOWN).astype(int)
        return (self.words(vocabulary) * CELLS_ACROSS + across) * CELLS_DOWN + down


@dataclass(frozen=True)
class OrbMap:
    keyframes: Keyframes
    vocabulary: np.ndarray
    index: TfIdfIndex
    poles: np.ndarray  # each keyframe's reference pole
    preset: str = "paper"

    def similarity(self, picture: np.ndarray, pole: float) -> np.ndarray:
        """Of each keyframe; all 0 for a view without a pole."""
        if np.isnan(pole):
            return np.zeros(len(self.keyframes))
        return self.index.search(orb_features(picture).spatial_words(self.vocabulary, pole))


def orb_features(picture: np.ndarray) -> OrbFeatures:
    keypoints, bits = cv2.ORB.create(FEATURES).detectAndCompute(
        cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), None
    )
    points = np.reshape([keypoint.pt for keypoint in keypoints], (-1, 2)) / picture.shape[1::-1]
    return OrbFeatures(points, bits if keypoints else np.zeros((0, 32), np.uint8))


def reference_pole(frame: Frame, poles: Sequence[Pole]) -> float:
    """The best pole as a fraction of the width; NaN if there is none."""
    return next((frame.across(pole) for pole in confident(poles)), np.nan)


def fit_vocabulary(features: Sequence[OrbFeatures]) -> np.ndarray:
    bits = np.concatenate([each.bits for each in features])
    return cluster(unit(_signs(bits[:: len(bits) // VOCABULARY_FEATURES + 1])), WORDS)


def build_orb_map(
    name: str, sightings: Iterable[Sighting], keep_pictures: bool = True, scratch: Path | None = None
) -> OrbMap:
    writer, found, references = KeyframeWriter(name, keep_pictures, scratch), [], []
    for frame, features, poles in sightings:
        writer.add(frame, features[PICTURE])
        found.append(orb_features(features[PICTURE]))
        references.append(reference_pole(frame, poles))
    if not any(len(each.bits) for each in found):
        raise FileError(name, "has no ORB features, which the paper preset needs")
    vocabulary = fit_vocabulary(found)
    documents = [each.spatial_words(vocabulary, pole) for each, pole in zip(found, references, strict=True)]
    index = TfIdfIndex.build(documents, len(vocabulary) * CELLS_ACROSS * CELLS_DOWN)
    return OrbMap(writer.finish(), vocabulary, index, np.array(references))


def _signs(bits: np.ndarray) -> np.ndarray:
    """As vectors of 1 and -1, whose dot product falls with their Hamming distance."""
    return np.unpackbits(bits, axis=1).astype(np.float32) * 2 - 1
