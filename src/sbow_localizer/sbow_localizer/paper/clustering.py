"""Groups descriptors into visual words."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from sbow_localizer.retrieval.descriptors import unit

PATCHES_PER_WORD = 8
CLUSTERING_ROUNDS = 8
BATCH = 256  # descriptors whose products with all words fit in a core's cache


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
