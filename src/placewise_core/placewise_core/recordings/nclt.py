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

from placewise_core.cameras import Camera, Mount
from placewise_core.decoding import Decoded, read_image
from placewise_core.errors import FileError
from placewise_core.geometry import Pose, wrap_angle
from placewise_core.images import list_images
from placewise_core.odometry import OdometryTrack
from placewise_core.optics import Optics
from placewise_core.recordings.base import Recording, Shot
from placewise_core.tables import read_numbers, read_text

log = logging.getLogger(__name__)

NCLT_IMAGES = Path("lb3", "Cam5")
UNDISTORTION, INTRINSICS, EXTRINSICS = "U2D_Cam5_1616X1232.txt", "K_cam5.csv", "x_lb3_c5.csv"
# Metres and degrees: the camera head on the body, and where the front camera nominally lies in the head.
HEAD, NOMINAL_CAMERA = (0.035, 0.002, -1.23, -179.93, -0.23, 0.50), (0, 0, 0, 0, 90, 0)
FROM_FORWARD_RIGHT_DOWN = np.diag([1, -1, -1, 1])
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
        self.optics = Optics(self._camera() if self._undistortion_file else None, self._mount())

    def __len__(self) -> int:
        return len(self._images)

    def shots(self) -> Iterator[Shot]:
        for path in self._images:
            stamp = int(path.stem) * MICROSECOND
            yield Shot(path.name, stamp, path, self._odometry.at(stamp), self._truth.at(stamp))

    def decode(self, source: Path, reduced: bool) -> Decoded:
        return Decoded(cv2.rotate(self._undistorted(read_image(source)), cv2.ROTATE_90_CLOCKWISE))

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
        width, height, fx, fy, cx, cy = lying.resized(*self._undistortion.shape[1::-1])[:6]
        return Camera(height, width, fy, fx, height - 1 - cy, cx)

    def _mount(self) -> Mount:
        path = self._find(EXTRINSICS)
        in_head = (
            read_numbers(path, " ".join(read_text(path).split()), columns=6)[0] if path else NOMINAL_CAMERA
        )
        steps = (HEAD, in_head, (0, 0, 0, 0, 0, -90))  # the last is our turn of the picture
        head, camera, turn = (Mount(*step[:3], *np.radians(step[3:])).matrix() for step in steps)
        return Mount.from_matrix(FROM_FORWARD_RIGHT_DOWN @ head @ camera @ turn, is_optical=True)


def from_north_east_down(north: np.ndarray, east: np.ndarray, heading: np.ndarray) -> list[np.ndarray]:
    """REP 103 has x east and y north."""
    return [east, north, wrap_angle(math.pi / 2 - heading)]


def from_forward_right_down(forward: np.ndarray, right: np.ndarray, heading: np.ndarray) -> list[np.ndarray]:
    return [forward, -right, wrap_angle(-heading)]


def _read_rows(path: Path) -> np.ndarray:
    """Microseconds, x, y and heading, without the rows that hold NaN."""
    rows = read_numbers(path, read_text(path), columns=7)[:, [0, 1, 2, 6]]
    return rows[np.isfinite(rows).all(axis=1)]


def _track(rows: np.ndarray, convert: Callable[..., list[np.ndarray]]) -> OdometryTrack:
    return OdometryTrack.of(rows[:, 0] * MICROSECOND, np.column_stack(convert(*rows[:, 1:].T)))
