"""The spatial bag of words: finds the keyframes whose words lie where the frame's do, up to one shift."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from placewise_core.inference.identity import GRID_COLUMNS, GRID_ROWS

PATCHES = GRID_ROWS * GRID_COLUMNS
ROW_OF, COLUMN_OF = np.divmod(np.arange(PATCHES), GRID_COLUMNS)
SHIFT_BIN = 3  # columns
SHIFT_BINS = 2 * GRID_COLUMNS // SHIFT_BIN + 1
# For a patch of the frame and one of a keyframe: the bin of their shift, and how well their rows agree.
BIN_OF_PAIR = ((COLUMN_OF[:, None] - COLUMN_OF + GRID_COLUMNS) // SHIFT_BIN).ravel()
ROW_AGREEMENT = np.clip(1.5 - 0.5 * np.abs(ROW_OF[:, None] - ROW_OF), 0, 1).ravel().astype(np.float32)


@dataclass(frozen=True)
class InvertedFile:
    """The postings of word w are those from `starts[w]` to `starts[w + 1]`."""

    starts: np.ndarray
    keyframes: np.ndarray
    patches: np.ndarray
    weights: np.ndarray

    @classmethod
    def build(cls, words: np.ndarray, vocabulary_size: int) -> InvertedFile:
        """From keyframes x rows x columns of words."""
        words = words.reshape(-1, PATCHES)
        repeats = np.stack([_repeats(row) for row in words])
        showing = np.bincount(words.ravel(), 1 / repeats.ravel(), vocabulary_size)
        weights = np.log((len(words) + 1) / showing[words]) / np.sqrt(repeats)
        order = np.argsort(words.ravel(), kind="stable")
        return cls(
            starts=np.searchsorted(words.ravel()[order], np.arange(vocabulary_size + 1)),
            keyframes=(order // PATCHES).astype(np.int32),
            patches=(order % PATCHES).astype(np.uint8),
            weights=weights.ravel()[order].astype(np.float32),
        )

    def search(self, words: np.ndarray) -> np.ndarray:
        """A score for every keyframe: its votes at the best horizontal shift."""
        words = words.ravel()
        lengths = self.starts[words + 1] - self.starts[words]
        postings = np.arange(lengths.sum()) + np.repeat(self.starts[words + 1] - lengths.cumsum(), lengths)
        pairs = np.repeat(np.arange(PATCHES) * PATCHES, lengths) + self.patches[postings]
        votes = self.weights[postings] * ROW_AGREEMENT[pairs] * np.repeat(_repeats(words) ** -0.5, lengths)
        count = len(self.keyframes) // PATCHES
        bins = BIN_OF_PAIR[pairs] * count + self.keyframes[postings]
        by_shift = np.bincount(bins, votes, SHIFT_BINS * count).reshape(SHIFT_BINS, count)
        return (by_shift[1:] + by_shift[:-1]).max(axis=0)


def _repeats(words: np.ndarray) -> np.ndarray:
    """How often each patch's word occurs in its picture. Sky and brickwork must not outvote the rest."""
    return np.bincount(words)[words].astype(np.float32)
