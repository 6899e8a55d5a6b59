"""Turns the trunk's patches into short descriptors, and those into visual words."""

from __future__ import annotations

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

DIMENSIONS = 64
PATCHES_PER_WORD = 8
CLUSTERING_ROUNDS = 8
BATCH = 256  # descriptors whose products with all words fit in a core's cache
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
    def fit(cls, features: Iterable[np.ndarray], words: int) -> Vocabulary:
        """From pictures of rows x columns x channels."""
        centred = np.stack([_standardized(picture) for picture in features])
        row_means = centred.mean(axis=(0, 2))[:, None]
        centred -= row_means
        patches = centred.reshape(-1, centred.shape[-1])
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
    batches = np.array_split(descriptors, len(descriptors) // BATCH + 1)
    columns = np.arange(len(descriptors) + 1)
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(os.cpu_count()) as pool:
        for _ in range(CLUSTERING_ROUNDS):
            nearest = np.concatenate(list(pool.map(partial(_nearest, words.T.copy()), batches)))
            members = sparse.csc_array(
                (np.ones(len(nearest), np.float32), nearest, columns), (count, len(nearest))
            )
            words = unit(words + members @ descriptors)
    return words


def _nearest(words: np.ndarray, batch: np.ndarray) -> np.ndarray:
    return (batch @ words).argmax(axis=1)
