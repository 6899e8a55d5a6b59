"""Compares whole grids of descriptors at every shift, which ranks candidates and gives the offset."""

from typing import NamedTuple

import cv2
import numpy as np

from placewise_core.inference.identity import GRID_COLUMNS, GRID_ROWS
from sbow_localizer.matching.vocabulary import DIMENSIONS

ROW_SHIFTS = (-1, 0, 1)
COLUMN_SHIFTS = np.arange(-GRID_COLUMNS // 2, GRID_COLUMNS // 2 + 1)
PARALLAX_SHIFTS, PARALLAX_COST = np.arange(-4, 5), 0.02
# Sums the pairs of columns that each shift aligns. Dividing by the root of the overlap keeps noise level.
_APART = np.subtract.outer(np.arange(GRID_COLUMNS), np.arange(GRID_COLUMNS)).reshape(-1, 1)
_OVERLAP = np.sqrt((GRID_COLUMNS - np.abs(COLUMN_SHIFTS)) * GRID_COLUMNS) * GRID_ROWS
SHIFT_SUMS = ((_APART == -COLUMN_SHIFTS) / _OVERLAP).astype(np.float32)

STEP = 0.335 / DIMENSIONS**0.5  # the best 16 even levels for a normal distribution


class GridMatches(NamedTuple):
    similarity: np.ndarray  # about 0 for unrelated pictures and 1 for the same one
    offset: np.ndarray  # how far right the scene lies in the frame, as a fraction of its width
    drop: np.ndarray  # how far down, as a fraction of its height


def pack(descriptors: np.ndarray) -> np.ndarray:
    """Four bits a value, a column of patches to a row of bytes."""
    levels = np.clip(np.floor(descriptors / STEP) + 8, 0, 15).astype(np.uint8)
    upper, lower = np.hsplit(levels.swapaxes(0, 1).reshape(GRID_COLUMNS, -1), 2)
    return upper << 4 | lower


def _unpack(packed: np.ndarray) -> np.ndarray:
    """In units of half a STEP."""
    levels = np.concatenate([packed >> 4, packed & 15], axis=-1).view(np.int8)
    return (levels + levels - 15).astype(np.float32)


def match_grids(descriptors: np.ndarray, packed: np.ndarray) -> GridMatches:
    """One frame against several packed keyframes."""
    keyframe_columns = _unpack(packed).reshape(-1, GRID_ROWS * DIMENSIONS)
    padded = np.zeros((GRID_COLUMNS, GRID_ROWS + 2, DIMENSIONS), np.float32)
    padded[:, 1:-1] = descriptors.swapaxes(0, 1) * (STEP / 2)
    frame_columns = np.stack([padded[:, 1 + shift :][:, :GRID_ROWS] for shift in ROW_SHIFTS])
    products = keyframe_columns @ frame_columns.reshape(-1, GRID_ROWS * DIMENSIONS).T
    pairs = products.reshape(len(packed), GRID_COLUMNS, len(ROW_SHIFTS), GRID_COLUMNS).transpose(2, 0, 1, 3)
    by_shifts = pairs.reshape(len(ROW_SHIFTS), len(packed), -1) @ SHIFT_SUMS
    by_column_shift = by_shifts.max(axis=0)
    drops = np.take(ROW_SHIFTS, by_shifts.max(axis=2).argmax(axis=0)) / GRID_ROWS
    return GridMatches(by_column_shift.max(axis=1), _peak_shifts(by_column_shift) / GRID_COLUMNS, drops)


def _peak_shifts(by_shift: np.ndarray) -> np.ndarray:
    """The best shift of each row, refined by a parabola."""
    best = by_shift.argmax(axis=1).clip(1, len(COLUMN_SHIFTS) - 2)
    left, middle, right = np.take_along_axis(by_shift, best[:, None] + [-1, 0, 1], axis=1).T
    between = np.clip((right - left) / np.maximum(4 * middle - 2 * (left + right), 1e-9), -1, 1)
    return COLUMN_SHIFTS[best] + between


def patch_offsets(descriptors: np.ndarray, packed: np.ndarray, offset: float, drop: float) -> np.ndarray:
    """How far right each patch of one keyframe lies in the frame: near things have their own parallax."""
    keyframe = _unpack(packed).reshape(GRID_COLUMNS, GRID_ROWS, DIMENSIONS).swapaxes(0, 1)
    rows = (np.arange(GRID_ROWS) + round(drop * GRID_ROWS)).clip(0, GRID_ROWS - 1)
    products = keyframe @ descriptors[rows].swapaxes(1, 2) * (STEP / 2)
    shifts = round(offset * GRID_COLUMNS) + PARALLAX_SHIFTS
    columns = np.arange(GRID_COLUMNS)[:, None]
    by_shift = products[:, columns, (columns + shifts).clip(0, GRID_COLUMNS - 1)]
    smooth = cv2.blur(np.ascontiguousarray(by_shift), (3, 3)) - PARALLAX_COST * np.abs(PARALLAX_SHIFTS)
    return offset + PARALLAX_SHIFTS[smooth.argmax(axis=2)] / GRID_COLUMNS


def view_similarity(first: np.ndarray, second: np.ndarray) -> float:
    """Of two grids of descriptors, unshifted."""
    return float(np.vdot(first, second)) / (GRID_ROWS * GRID_COLUMNS)
