"""Ranks every keyframe by one matrix product, on descriptors pooled over a coarse layout of the picture."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from placewise_core.inference.identity import GRID_COLUMNS, GRID_ROWS
from sbow_localizer.retrieval.descriptors import DIMENSIONS, unit, unpack, unpack_levels

CELL_ROWS, CELL_COLUMNS = 4, 6
COLUMN_SHIFTS = (-3, 0, 3)  # of the view, for a camera that is turned
CODE_LENGTH = 256
FITTED_KEYFRAMES, BATCH = 1500, 256
SHIFT_COST = 0.02


def _pooling(patches: int, cells: int, shift: int = 0) -> np.ndarray:
    """Cells x patches, with overlapping Gaussian windows."""
    apart = (np.arange(patches) + 0.5 + shift) * cells / patches - (np.arange(cells)[:, None] + 0.5)
    return np.exp(-0.5 * (apart / 0.55) ** 2).astype(np.float32)


def _layout(rows: int, columns: int, shift: int = 0) -> np.ndarray:
    return np.kron(_pooling(GRID_ROWS, rows), _pooling(GRID_COLUMNS, columns, shift))


LAYOUT = _layout(CELL_ROWS, CELL_COLUMNS)
SHIFTED_LAYOUTS = np.stack([_layout(CELL_ROWS, CELL_COLUMNS, shift) for shift in COLUMN_SHIFTS])
FINE_LAYOUTS = np.stack([_layout(9, 12).T @ _layout(9, 12, shift) for shift in COLUMN_SHIFTS])
SHIFT_COSTS = np.float32(SHIFT_COST) * np.sign(np.abs(COLUMN_SHIFTS), dtype=np.float32, casting="unsafe")


@dataclass(frozen=True)
class Shortlist:
    basis: np.ndarray  # pooled values x code length; the map's principal axes
    codes: np.ndarray  # keyframes x code length

    @classmethod
    def build(cls, packed: np.ndarray, masks: np.ndarray) -> Shortlist:
        def pooled(rows: np.ndarray | slice) -> np.ndarray:
            grids = (unpack(packed[rows]) * masks[rows, ..., None]).reshape(-1, LAYOUT.shape[1], DIMENSIONS)
            return unit((LAYOUT @ grids).reshape(len(grids), -1))

        sample = pooled(np.linspace(0, len(packed) - 1, min(len(packed), FITTED_KEYFRAMES), dtype=int))
        axes = np.linalg.eigh(sample @ sample.T)[1][:, -CODE_LENGTH:]
        basis = np.ascontiguousarray(unit(axes.T @ sample).T, np.float32)
        batches = (slice(start, start + BATCH) for start in range(0, len(packed), BATCH))
        return cls(basis, np.concatenate([unit(pooled(batch) @ basis) for batch in batches]))

    def scores(self, descriptors: np.ndarray) -> np.ndarray:
        """Of each keyframe, at the view's best shift."""
        pooled = (SHIFTED_LAYOUTS @ descriptors.reshape(-1, DIMENSIONS)).reshape(len(COLUMN_SHIFTS), -1)
        return ((unit(pooled) @ self.basis) @ self.codes.T - SHIFT_COSTS[:, None]).max(axis=0)


def finer_scores(descriptors: np.ndarray, packed: np.ndarray) -> np.ndarray:
    """On a finer layout and without the loss of the codes, which matters where many keyframes look alike."""
    blurred = unit((FINE_LAYOUTS @ descriptors.reshape(-1, DIMENSIONS)).reshape(len(COLUMN_SHIFTS), -1))
    by_column = (
        blurred.reshape(-1, GRID_ROWS, GRID_COLUMNS, DIMENSIONS).swapaxes(1, 2).reshape(len(blurred), -1)
    )
    levels = unpack_levels(packed).swapaxes(1, 2).reshape(len(packed), -1)
    return (levels.astype(np.float32) @ by_column.T).max(axis=1)
