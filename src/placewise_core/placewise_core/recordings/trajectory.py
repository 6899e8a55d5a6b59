"""Pose files: TUM or KITTI rows."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from placewise_core.cameras import FROM_OPTICAL, Mount, planar
from placewise_core.errors import FileError
from placewise_core.geometry import FARTHEST, Pose
from placewise_core.tables import read_text

TUM_COLUMNS, KITTI_COLUMNS = 8, 12
TUM_NAMES = ["x", "y", "z", "qx", "qy", "qz", "qw"]
LATEST_SECONDS = 2**31
EXPECTED = "expected 8 numbers (TUM) or 12 (KITTI), with a point as the decimal mark"


@dataclass(frozen=True)
class Trajectory:
    poses: list[Pose]
    stamps: list[float] | None
    is_optical: bool  # the poses are the camera's, not the base's

    def of_base(self, mount: Mount | None) -> list[Pose]:
        to_base = planar(mount).inverse()
        return [pose.after(to_base) for pose in self.poses] if mount and self.is_optical else self.poses


def read_trajectory(path: Path) -> Trajectory:
    from scipy.spatial.transform import Rotation  # slow to import

    rows = _read_rows(path)
    if np.abs(rows[:, 1:]).max() > FARTHEST:
        raise FileError(path, "holds a position too large to be in metres")
    if rows.shape[1] == KITTI_COLUMNS:
        matrices = FROM_OPTICAL @ rows.reshape(-1, 3, 4)
        if not np.allclose(np.linalg.det(matrices[:, :, :3]), 1, atol=0.05):
            raise FileError(path, "its 12 numbers are not KITTI's 3x4 pose matrix, row by row")
        return Trajectory(_planar(matrices[:, :, 3], matrices[:, :, 2]), None, True)
    if not 0 <= rows[:, 0].min() <= rows[:, 0].max() < LATEST_SECONDS:
        raise FileError(path, "the stamps in the first column must be in seconds, from 0 on")
    if (np.diff(rows[:, 0]) <= 0).any():
        raise FileError(path, "the stamps in the first column must increase")
    if not np.allclose(np.linalg.norm(rows[:, 4:], axis=1), 1, atol=0.05):
        raise FileError(path, "the last four columns must be a unit quaternion: qx qy qz qw")
    axes = Rotation.from_quat(rows[:, 4:]).as_matrix()
    spread = np.ptp(rows[:, 1:4], axis=0)
    if spread[2] > max(1.0, *spread[:2]):
        raise FileError(path, "the route runs along z; TUM rows must be in a frame with z up")
    is_optical = axes[:, 2, 1].mean() < -0.7  # the y axis points down
    if not is_optical and axes[:, 2, 2].mean() < 0.7:
        raise FileError(path, "its poses are not upright: expected qx qy qz qw, in a frame with z up")
    poses = _planar(rows[:, 1:4], axes[:, :, 2 if is_optical else 0])
    return Trajectory(poses, rows[:, 0].tolist(), bool(is_optical))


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
    order: list[int] = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        cells = re.findall(r'[^\s,;"]+', line.partition("#")[0])
        is_heading = not rows and cells and re.match(r"(?!nan)[^\d.+-]", cells[0], re.IGNORECASE)
        if not cells or is_heading:
            order = order if rows else _column_order(line) or order
            continue
        try:
            rows.append(np.asarray_chkfinite(cells, float))
        except ValueError as error:
            raise FileError(path, f"line {number} has a value that is not a finite number") from error
        if len(cells) not in (TUM_COLUMNS, KITTI_COLUMNS) or len(cells) != len(rows[0]):
            raise FileError(path, f"line {number} has {len(cells)} values; {EXPECTED} on every line")
    if not rows:
        raise FileError(path, f"holds no poses; {EXPECTED}")
    return np.stack(rows)[:, order] if len(order) == len(rows[0]) else np.stack(rows)


def _column_order(heading: str) -> list[int]:
    """If it names TUM's columns, in any order, with the stamp as the one other."""
    words = re.findall(r"[a-z_]+", re.sub(r"\[.*?\]|\(.*?\)", "", heading.lower()))
    names = [re.sub(r"^[tp](?=[xyz]$)", "", word.replace("_", "")) for word in words]
    others = [index for index, name in enumerate(names) if name not in TUM_NAMES]
    is_tum = len(others) == 1 and set(TUM_NAMES) <= set(names)
    return others + [names.index(name) for name in TUM_NAMES] if is_tum else []
