"""Pose files: TUM or KITTI rows."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from placewise_core.errors import FileError
from placewise_core.geometry import Pose
from placewise_core.tables import read_text

TUM_COLUMNS, KITTI_COLUMNS = 8, 12
# Turns a camera's axes (x right, y down, z forward) into those of REP 103.
FROM_OPTICAL = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])
EXPECTED = "expected 8 numbers (TUM) or 12 (KITTI), with a point as the decimal mark"


@dataclass(frozen=True)
class Trajectory:
    poses: list[Pose]
    stamps: list[float] | None


def read_trajectory(path: Path) -> Trajectory:
    from scipy.spatial.transform import Rotation  # slow to import

    rows = _read_rows(path)
    if rows.shape[1] == KITTI_COLUMNS:
        matrices = FROM_OPTICAL @ rows.reshape(-1, 3, 4)
        return Trajectory(_planar(matrices[:, :, 3], matrices[:, :, 2]), None)
    if (np.diff(rows[:, 0]) <= 0).any():
        raise FileError(path, "the stamps in the first column must increase")
    if not np.allclose(np.linalg.norm(rows[:, 4:], axis=1), 1, atol=0.05):
        raise FileError(path, "the last four columns must be a unit quaternion: qx qy qz qw")
    axes = Rotation.from_quat(rows[:, 4:]).as_matrix()
    spread = np.ptp(rows[:, 1:4], axis=0)
    if spread[2] > max(1.0, *spread[:2]):
        raise FileError(path, "the route runs along z; TUM rows must be in a frame with z up")
    is_optical = axes[:, 2, 1].mean() < -0.7  # the y axis points down
    return Trajectory(_planar(rows[:, 1:4], axes[:, :, 2 if is_optical else 0]), rows[:, 0].tolist())


def write_trajectory(path: Path, stamps: Iterable[float], poses: Iterable[Pose]) -> None:
    rows = (
        f"{stamp:.3f} {x:.4f} {y:.4f} 0 0 0 {math.sin(yaw / 2):.6f} {math.cos(yaw / 2):.6f}\n"
        for stamp, (x, y, yaw) in zip(stamps, poses, strict=True)
    )
    path.write_text("# stamp x y z qx qy qz qw\n" + "".join(rows))


def _planar(positions: np.ndarray, forward: np.ndarray) -> list[Pose]:
    yaws = np.arctan2(forward[:, 1], forward[:, 0])
    return [Pose(*row) for row in np.column_stack([positions[:, :2], yaws]).tolist()]


def _read_rows(path: Path) -> np.ndarray:
    rows: list[np.ndarray] = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        cells = re.findall(r'[^\s,;"]+', line.partition("#")[0])
        is_heading = not rows and cells and re.match(r"(?!nan)[^\d.+-]", cells[0], re.IGNORECASE)
        if not cells or is_heading:
            continue
        try:
            rows.append(np.asarray_chkfinite(cells, float))
        except ValueError as error:
            raise FileError(path, f"line {number} has a value that is not a finite number") from error
        if len(cells) not in (TUM_COLUMNS, KITTI_COLUMNS) or len(cells) != len(rows[0]):
            raise FileError(path, f"line {number} has {len(cells)} values; {EXPECTED} on every line")
    if not rows:
        raise FileError(path, f"holds no poses; {EXPECTED}")
    return np.stack(rows)
