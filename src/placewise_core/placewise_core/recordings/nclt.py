"""A day of NCLT: the front camera, undistorted and upright, with ground truth and odometry."""

import logging
import math
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import accumulate
from pathlib import Path

import cv2
import numpy as np

from placewise_core.errors import FileError
from placewise_core.frames import Frame
from placewise_core.geometry import Camera, Pose, wrap_angle
from placewise_core.images import list_images, read_image
from placewise_core.odometry import OdometryTrack
from placewise_core.recordings.base import Recording
from placewise_core.tables import read_numbers, read_text

log = logging.getLogger(__name__)

NCLT_IMAGES = Path("lb3", "Cam5")
UNDISTORTION, INTRINSICS = "U2D_Cam5_1616X1232.txt", "K_cam5.csv"
LYING_CAMERA = Camera(1616, 1232, 399.433, 399.433, 826.362, 621.669)  # undistorted, before the turn
MICROSECOND = 1e-6


class NcltSequence(Recording):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._images = list_images(path / NCLT_IMAGES)
        if not self._images or not all(image.stem.isdigit() for image in self._images):
            raise FileError(path / NCLT_IMAGES, "expected images named by their time in microseconds")
        self._root = path.resolve().parent
        self._undistortion_file = self._find(UNDISTORTION)
        if not self._undistortion_file:
            log.warning("%s: no %s in or beside it, so its images stay distorted", path, UNDISTORTION)
        truth_file = self._find(f"groundtruth_{self.name}.csv") or next(path.glob("groundtruth_*.csv"), None)
        self._truth = _track(_read_rows(truth_file), from_north_east_down) if truth_file else OdometryTrack()
        if truth_file and not any(self._truth.at(int(image.stem) * MICROSECOND) for image in self._images):
            raise FileError(truth_file, f"has no row at the time of any image in {path}")
        odometry = self._read_odometry()
        self._odometry = odometry or OdometryTrack()
        self.has_poses, self.has_odometry = truth_file is not None, odometry is not None

    def __len__(self) -> int:
        return len(self._images)

    def __iter__(self) -> Iterator[Frame]:
        camera = self._camera() if self._undistortion_file else None
        for path in self._images:
            stamp = int(path.stem) * MICROSECOND
            image = cv2.rotate(self._undistorted(read_image(path)), cv2.ROTATE_90_CLOCKWISE)
            yield Frame(path.name, stamp, image, self._odometry.at(stamp), camera, self._truth.at(stamp))

    def _find(self, name: str) -> Path | None:
        """NCLT's archives unpack into folders of their own."""
        patterns = ((self.path, name), (self._root, name), (self._root, f"*/{name}"))
        return next((file for folder, pattern in patterns for file in sorted(folder.glob(pattern))), None)

    def _read_odometry(self) -> OdometryTrack | None:
        for name in ("odometry_mu_100hz.csv", "odometry_mu.csv"):
            for folder in (self.path, self._root / f"{self.name}_sen", self.path / f"{self.name}_sen"):
                if (folder / name).is_file():
                    rows = _read_rows(folder / name)
                    if name == "odometry_mu.csv":  # each row is relative to the one before
                        rows[:, 1:] = list(accumulate(map(Pose._make, rows[:, 1:].tolist()), Pose.after))
                    return _track(rows, from_forward_right_down)
        return None

    @cached_property
    def _undistortion(self) -> np.ndarray:
        """For each undistorted pixel, its x and y in the raw image."""
        path = self._undistortion_file
        assert path
        header, _, body = read_text(path).partition("\n")
        rows = read_numbers(path, body, columns=4)
        try:
            width, height = map(int, re.findall(r"\d+", header))
            sources = np.full((height, width, 2), -1, np.float32)
            sources[rows[:, 0].astype(int), rows[:, 1].astype(int)] = rows[:, [3, 2]]
        except (ValueError, IndexError) as error:
            raise FileError(path, "expected `width,height` and then rows of `row col v u`") from error
        return sources

    def _undistorted(self, image: np.ndarray) -> np.ndarray:
        if not self._undistortion_file:
            return image
        full_size = cv2.resize(image, self._undistortion.shape[1::-1])
        return cv2.remap(full_size, self._undistortion, None, cv2.INTER_LINEAR)

    def _camera(self) -> Camera:
        lying = LYING_CAMERA
        if path := self._find(INTRINSICS):
            matrix = read_numbers(path, read_text(path), columns=3).ravel()
            lying = (len(matrix) == 9 and Camera.from_matrix(lying.width, lying.height, matrix)) or lying
        width, height, fx, fy, cx, cy = lying.resized(*self._undistortion.shape[1::-1])
        return Camera(height, width, fy, fx, height - 1 - cy, cx)


def from_north_east_down(north: float, east: float, heading: float) -> Pose:
    """REP 103 has x east and y north."""
    return Pose(east, north, wrap_angle(math.pi / 2 - heading))


def from_forward_right_down(forward: float, right: float, heading: float) -> Pose:
    return Pose(forward, -right, wrap_angle(-heading))


def _read_rows(path: Path) -> np.ndarray:
    """Microseconds, x, y and heading, without the rows that hold NaN."""
    rows = read_numbers(path, read_text(path), columns=7)[:, [0, 1, 2, 6]]
    return rows[np.isfinite(rows).all(axis=1)]


def _track(rows: np.ndarray, convert: Callable[[float, float, float], Pose]) -> OdometryTrack:
    track = OdometryTrack()
    for stamp, *pose in rows.tolist():
        track.add(stamp * MICROSECOND, convert(*pose))
    return track
