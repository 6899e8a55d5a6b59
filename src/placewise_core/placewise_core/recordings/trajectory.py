"""Pose files: TUM or KITTI rows."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from placewise_core.cameras import FROM_OPTICAL, UNDER_THE_CAMERA, Mount, mount_on, planar
from placewise_core.errors import FileError
from placewise_core.geometry import FARTHEST, ORIGIN, Pose
from placewise_core.odometry import MAX_GAP_SECONDS
from placewise_core.tables import read_text

TUM_COLUMNS, KITTI_COLUMNS = 8, 12
TUM_NAMES = ["x", "y", "z", "qx", "qy", "qz", "qw"]
LATEST_SECONDS = 2**31
SAME_MOMENT = 0.02  # seconds
REPEATED_SHARE = 0.02  # of the rows; more mean that the stamps have lost digits
EXPECTED = "expected 8 numbers (TUM) or 12 (KITTI), with a point as the decimal mark"


@dataclass(frozen=True)
class Trajectory:
    """Poses in a frame with z up."""

    matrices: np.ndarray  # 4x4 each; NaN where there is none
    stamps: np.ndarray | None
    is_optical: bool  # the poses are the camera's, not the base's

    def __len__(self) -> int:
        return len(self.matrices)

    def of_base(self, mount: Mount | None) -> list[Pose | None]:
        forward = self.matrices[:, :, 2 if self.is_optical else 0]
        rows = np.column_stack([self.matrices[:, :2, 3], np.arctan2(forward[:, 1], forward[:, 0])])
        to_base = planar(mount).inverse() if mount and self.is_optical else ORIGIN
        return [Pose(*row).after(to_base) if math.isfinite(row[0]) else None for row in rows.tolist()]

    def mount_at(self, index: int, base: Pose, mount: Mount | None) -> Mount:
        """The camera on the planar pose that `of_base` gives."""
        on_body = np.eye(4) if self.is_optical else (mount or UNDER_THE_CAMERA).matrix(is_optical=True)
        return mount_on(base, self.matrices[index] @ on_body)

    def at(self, stamps: np.ndarray) -> Trajectory:
        """Interpolated. There is no pose outside the trajectory, or in a gap of it."""
        from scipy.spatial.transform import Rotation, Slerp  # slow to import

        own = self.stamps
        assert own is not None
        matrices = np.full((len(stamps), 4, 4), np.nan)
        if len(own) > 1:
            after = own.searchsorted(stamps).clip(1, len(own) - 1)
            is_bridged = own[after] - own[after - 1] <= max(MAX_GAP_SECONDS, 2.5 * np.median(np.diff(own)))
            nearest = np.minimum(np.abs(own[after] - stamps), np.abs(own[after - 1] - stamps))
            known = (is_bridged & (own[0] <= stamps) & (stamps <= own[-1])) | (nearest <= SAME_MOMENT)
            times = stamps[known].clip(own[0], own[-1])
            matrices[known] = np.eye(4)
            if known.any():
                matrices[known, :3, :3] = Slerp(own, Rotation.from_matrix(self.matrices[:, :3, :3]))(
                    times
                ).as_matrix()
            for axis in range(3):
                matrices[known, axis, 3] = np.interp(times, own, self.matrices[:, axis, 3])
        return Trajectory(matrices, stamps, self.is_optical)


def read_trajectory(path: Path, has_twist: bool = False) -> Trajectory:
    """With `has_twist`, TUM rows may go on with six velocities."""
    rows = _read_rows(path, has_twist)
    if np.abs(rows[:, 1:]).max() > FARTHEST:
        raise FileError(path, "holds a position too large to be in metres")
    if rows.shape[1] == KITTI_COLUMNS:
        matrices = np.tile(np.eye(4), (len(rows), 1, 1))
        matrices[:, :3] = FROM_OPTICAL @ rows.reshape(-1, 3, 4)
        if not np.allclose(np.linalg.det(matrices), 1, atol=0.05):
            raise FileError(path, "its 12 numbers are not KITTI's 3x4 pose matrix, row by row")
        return Trajectory(matrices, None, True)
    stamps, matrices = tum_poses(path, rows)
    spread = np.ptp(matrices[:, :3, 3], axis=0)
    if spread[2] > max(1.0, *spread[:2]):
        raise FileError(path, "the route runs along z; TUM rows must be in a frame with z up")
    x_up, y_up, z_up = matrices[:, 2, :3].mean(axis=0)
    is_optical = y_up < -0.3 and abs(x_up) < 0.5 and z_up < 0.7  # y points down, and z ahead or down
    if not is_optical and z_up < 0.7:
        raise FileError(path, "its poses are not upright: expected qx qy qz qw, in a frame with z up")
    return Trajectory(matrices, stamps, bool(is_optical))


def tum_poses(path: Path, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The stamps and 4x4 poses of a file's rows. Of rows that share a stamp, the first is kept."""
    from scipy.spatial.transform import Rotation  # slow to import

    if not 0 <= rows[:, 0].min() <= rows[:, 0].max() < LATEST_SECONDS:
        raise FileError(path, "the stamps in the first column must be in seconds, from 0 on")
    steps = np.diff(rows[:, 0])
    if (steps < 0).any() or np.count_nonzero(steps == 0) > REPEATED_SHARE * len(rows):
        raise FileError(path, "the stamps in the first column must increase")
    if not np.allclose(np.linalg.norm(rows[:, 4:], axis=1), 1, atol=0.05):
        raise FileError(path, "the last four columns must be a unit quaternion: qx qy qz qw")
    rows = rows[np.append(True, steps > 0)]
    matrices = np.tile(np.eye(4), (len(rows), 1, 1))
    matrices[:, :3, :3], matrices[:, :3, 3] = Rotation.from_quat(rows[:, 4:]).as_matrix(), rows[:, 1:4]
    return rows[:, 0], matrices


def write_trajectory(path: Path, stamps: Iterable[float], poses: Iterable[Pose], remark: str = "") -> None:
    rows = (
        f"{stamp:.6f} {x:.4f} {y:.4f} 0 0 0 {math.sin(yaw / 2):.6f} {math.cos(yaw / 2):.6f}\n"
        for stamp, (x, y, yaw) in zip(stamps, poses, strict=True)
    )
    path.write_text(f"# stamp x y z qx qy qz qw{remark}\n" + "".join(rows))


def _read_rows(path: Path, has_twist: bool) -> np.ndarray:
    rows: list[np.ndarray] = []
    order: list[int] = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        cells = re.findall(r'[^\s,;"]+', line.partition("#")[0])
        is_heading = not rows and cells and re.match(r"(?!nan)[^\d.+-]", cells[0], re.IGNORECASE)
        if not cells or is_heading:
            order = order if rows else _column_order(line) or order
            continue
        cells = cells[:TUM_COLUMNS] if has_twist else cells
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
