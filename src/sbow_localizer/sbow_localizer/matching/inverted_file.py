"""The spatial bag of words: finds the keyframes whose words lie where the view's do, up to one shift."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from placewise_core.inference.identity import GRID_COLUMNS, GRID_ROWS

PATCHES = GRID_ROWS * GRID_COLUMNS
ROW_OF, COLUMN_OF = np.divmod(np.arange(PATCHES), GRID_COLUMNS)
SLOTS = 2 * GRID_COLUMNS  # for each keyframe: one for every shift
BINS = SLOTS // 2
SEARCHED_BINS = range(BINS // 4 - 1, 3 * BINS // 4)  # shifts of up to half the width
# A patch votes with every word that resembles it, since another season seldom gives the same nearest word.
MIN_RESEMBLANCE = 0.28
BASE_VOTE = 0.1
# A search reads this many postings, within these bounds for each keyframe of the map.
POSTINGS_READ, FEWEST_EACH, MOST_EACH = 180_000, 4, 120


@dataclass(frozen=True)
class InvertedFile:
    """A term is a word in a row. The postings of term t run from `starts[t]` to `starts[t + 1]`."""

    starts: np.ndarray
    postings: np.ndarray  # SLOTS * keyframe + GRID_COLUMNS - column: adding a column gives the shift's slot

    @classmethod
    def build(cls, words: np.ndarray, vocabulary_size: int) -> InvertedFile:
        """From keyframes x rows x columns of words."""
        terms = (words.reshape(-1, PATCHES).astype(np.int32) * GRID_ROWS + ROW_OF.astype(np.int32)).ravel()
        slots = np.add.outer(SLOTS * np.arange(len(words)), GRID_COLUMNS - COLUMN_OF, dtype=np.int32).ravel()
        starts = np.append(0, np.bincount(terms, minlength=vocabulary_size * GRID_ROWS).cumsum())
        return cls(starts, slots[np.argsort(terms, kind="stable")])

    def __len__(self) -> int:
        return len(self.postings) // PATCHES

    def words(self) -> np.ndarray:
        """What `build` was given."""
        word, row = np.divmod(np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts)), GRID_ROWS)
        words = np.empty((len(self), GRID_ROWS, GRID_COLUMNS), np.int16)
        words[self.postings // SLOTS, row, GRID_COLUMNS - self.postings % SLOTS] = word
        return words

    def search(self, resemblance: np.ndarray) -> np.ndarray:
        """Each keyframe's votes at its best shift, from the resemblance of each patch to each word."""
        alike = np.flatnonzero(resemblance > MIN_RESEMBLANCE)
        patches, words = np.divmod(alike, resemblance.shape[1])
        votes = resemblance.ravel()[alike] - MIN_RESEMBLANCE + BASE_VOTE
        terms = words * GRID_ROWS + ROW_OF[patches]
        ends = self.starts[terms + 1]
        lengths = ends - self.starts[terms]

        # The votes that tell most for their cost are cast first.
        order = np.argsort((lengths + 1) / votes**2)
        budget = np.clip(POSTINGS_READ, FEWEST_EACH * len(self), MOST_EACH * len(self))
        cast = order[: lengths[order].cumsum().searchsorted(budget)]
        lengths = lengths[cast]
        read = np.arange(lengths.sum()) + np.repeat(ends[cast] - lengths.cumsum(), lengths)
        slots = self.postings.take(read) + np.repeat(COLUMN_OF[patches[cast]].astype(np.int32), lengths)
        # A row for each bin keeps the passes below contiguous, which matters on a large map.
        cells = (slots & SLOTS - 1) // 2 * len(self) + slots // SLOTS
        bins = np.bincount(cells, np.repeat(votes[cast], lengths), BINS * len(self)).reshape(BINS, -1)
        best = np.zeros(len(self))
        for first in SEARCHED_BINS:
            np.maximum(best, bins[first] + bins[first + 1], out=best)
        return best
