"""Turns the trunk's patches into short descriptors, and those into visual words."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

DIMENSIONS = 64
PATCHES_PER_WORD = 8
CLUSTERING_ROUNDS = 8
LEAST_DEVIATION = 0.05
WHITENING_POWER = 0.4  # 0.5 would whiten fully, and amplify the noise of weak axes


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None] + 1e-9)


def _standardized(features: np.ndarray) -> np.ndarray:
    """By each picture's own mean and deviation, which carry most of the light and the season."""
    centred = features - features.mean(axis=(-3, -2), keepdims=True)
    return centred / (np.sqrt((centred * centred).mean(axis=(-3, -2), keepdims=True)) + LEAST_DEVIATION)


@dataclass(frozen=True)
class Vocabulary:
    row_means: np.ndarray  # rows x 1 x DIMENSIONS: what sky and ground look like all over the map
    whitening: np.ndarray  # channels x DIMENSIONS
    words: np.ndarray  # words x DIMENSIONS

    @classmethod
    def fit(cls, features: np.ndarray, words: int) -> Vocabulary:
        """From pictures x rows x columns x channels."""
        centred = _standardized(features)
        row_means = centred.mean(axis=(0, 2))[:, None]
        patches = (centred - row_means).reshape(-1, features.shape[-1])
        variances, axes = np.linalg.eigh(patches.T @ patches / len(patches))
        whitening = (axes[:, -DIMENSIONS:] / (variances[-DIMENSIONS:] + 1e-4) ** WHITENING_POWER).astype(
            np.float32
        )
        return cls(row_means @ whitening, whitening, cluster(unit(patches @ whitening), words))

    def describe(self, features: np.ndarray) -> np.ndarray:
        """Unit descriptors, rows x columns x DIMENSIONS."""
        projected = _standardized(features).reshape(-1, features.shape[-1]) @ self.whitening
        return unit(projected.reshape(*features.shape[:2], -1) - self.row_means)

    def resemblance(self, descriptors: np.ndarray) -> np.ndarray:
        """Patches x words."""
        return descriptors.reshape(-1, DIMENSIONS) @ self.words.T

    def quantize(self, descriptors: np.ndarray) -> np.ndarray:
        """The nearest word to each, rows x columns."""
        return self.resemblance(descriptors).argmax(axis=1).reshape(descriptors.shape[:2]).astype(np.int16)


def cluster(descriptors: np.ndarray, max_words: int) -> np.ndarray:
    """Spherical k-means."""
    count = min(max_words, len(descriptors) // PATCHES_PER_WORD + 1)
    words = np.random.default_rng(0).choice(descriptors, count, replace=False)
    for _ in range(CLUSTERING_ROUNDS):
        for_each = [(batch @ words.T).argmax(axis=1) for batch in np.array_split(descriptors, 32)]
        np.add.at(words, np.concatenate(for_each), descriptors)
        words = unit(words)
    return words
