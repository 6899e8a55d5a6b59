"""Every retrieval that an episode can ask for, computed once (Tanaka 2021, section III-C)."""

import numpy as np

KEPT = 1000  # K
LEVELS = 255  # B = 8 bits


class LookupTable:
    """For each query, its best K map images and a byte for the similarity of each."""

    def __init__(self, keyframes: int) -> None:
        self._keyframes = keyframes
        self._rows: list[tuple[np.ndarray, np.ndarray]] = []

    def add(self, similarity: np.ndarray) -> None:
        """A level is relative to the query's best similarity."""
        best = np.argsort(-similarity, kind="stable")[: min(KEPT, int(np.count_nonzero(similarity)))]
        levels = np.rint(LEVELS * similarity[best] / (similarity.max() or 1))
        self._rows.append((best.astype(np.min_scalar_type(self._keyframes)), levels.astype(np.uint8)))

    def __getitem__(self, query: int) -> np.ndarray:
        best, levels = self._rows[query]
        similarity = np.zeros(self._keyframes)
        similarity[best] = levels / LEVELS
        return similarity
