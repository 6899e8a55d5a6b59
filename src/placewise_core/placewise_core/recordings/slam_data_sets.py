"""Sequences of TUM RGB-D, OpenLORIS-Scene and EuRoC, whose poses have a rate and stamps of their own."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from placewise_core.cameras import Camera, Mount
from placewise_core.errors import FileError
from placewise_core.images import list_images
from placewise_core.recordings.folder import ImageFolder, stamps_in_names
from placewise_core.recordings.trajectory import Trajectory, read_trajectory, tum_poses
from placewise_core.tables import SEPARATORS, read_numbers, read_text

# TUM RGB-D publishes a calibration for each of its three cameras, which a sequence's name gives.
FREIBURG_CAMERAS = {
    "1": Camera(640, 480, 517.3, 516.5, 318.6, 255.3, (0.2624, -0.9531, -0.0054, 0.0026, 1.1633)),
    "2": Camera(640, 480, 520.9, 521.0, 325.1, 249.7, (0.2312, -0.7849, -0.0033, -0.0001, 0.9172)),
    "3": Camera(640, 480, 535.4, 539.2, 320.1, 247.6),
}
LORIS_CAMERA = "d400_color_optical_frame"


class TumSequence(ImageFolder):
    """`rgb/` with `groundtruth.txt`. `rgb.txt` lists the images, or else their names are their stamps."""

    IMAGES = "rgb"
    has_row_per_image = False

    def read_images(self) -> tuple[list[Path], np.ndarray | None]:
        if not (listing := self.find(f"{self.IMAGES}.txt")):
            return (images := list_images(self.path / self.IMAGES)), stamps_in_names(images)
        stamps = {}
        for number, line in enumerate(read_text(listing).splitlines(), 1):
            if row := re.fullmatch(r"(\d+\.?\d*)\s+(.+)", line.translate(SEPARATORS).strip()):
                stamps[self.path / row[2]] = float(row[1])
            elif stamps and line.partition("#")[0].translate(SEPARATORS).strip():
                raise FileError(listing, f"line {number} is not a stamp and a file name")
        images = sorted(stamps, key=stamps.__getitem__)
        return images, np.array([stamps[image] for image in images])

    def read_calibration(self) -> Camera | None:
        named = re.search(r"freiburg([123])", self.name)
        return super().read_calibration() or (FREIBURG_CAMERAS[named[1]] if named else None)

    def pose_file(self) -> Path | None:
        return self.find("groundtruth.txt") or super().pose_file()


class OpenLorisSequence(TumSequence):
    """The colour camera of its RealSense D435i. The poses are those of `base_link`."""

    IMAGES = "color"

    def read_calibration(self) -> Camera | None:
        if not (path := self.find("sensors.yaml")):
            return super().read_calibration()
        with _fields_of(path, f"the intrinsics of {LORIS_CAMERA}") as fields:
            sensor = fields[LORIS_CAMERA]
            fx, cx, fy, cy = map(float, sensor["intrinsics"]["data"])
            return Camera(int(sensor["width"]), int(sensor["height"]), fx, fy, cx, cy)

    def read_mount(self) -> Mount | None:
        if not (path := self.find("trans_matrix.yaml")):
            return None
        with _fields_of(path, f"a matrix from base_link to {LORIS_CAMERA}") as fields:
            links = {(link["parent_frame"], link["child_frame"]): link for link in fields["trans_matrix"]}
            return Mount.from_matrix(_matrix(links["base_link", LORIS_CAMERA]["matrix"]), is_optical=True)

    def odometry_file(self) -> Path | None:
        return self.find("odom.txt") or super().odometry_file()

    def read_poses(self, path: Path) -> Trajectory:
        return read_trajectory(path, has_twist=path.stem == "odom")


class EurocSequence(ImageFolder):
    """The left camera. The poses become the camera's, since the body's frame is not upright."""

    IMAGES, SENSOR = Path("cam0", "data"), Path("cam0", "sensor.yaml")
    POSES = Path("state_groundtruth_estimate0", "data.csv")
    has_row_per_image = False

    @staticmethod
    def root(path: Path) -> Path:
        return path / "mav0" if (path / "mav0").is_dir() else path

    def read_images(self) -> tuple[list[Path], np.ndarray | None]:
        images = list_images(self.root(self.path) / self.IMAGES)
        if not all(image.stem.isdecimal() for image in images):
            raise FileError(images[0].parent, "expected images named by their time in nanoseconds")
        return images, np.array([image.stem for image in images], float) * 1e-9

    def read_calibration(self) -> Camera | None:
        if not (path := self.root(self.path) / self.SENSOR).is_file():
            return super().read_calibration()
        with _fields_of(path, "resolution, intrinsics and distortion_coefficients") as fields:
            (width, height), (fx, fy, cx, cy) = (
                map(int, fields["resolution"]),
                map(float, fields["intrinsics"]),
            )
            model = fields["distortion_model"].replace("radial-tangential", "radtan")
            lens = np.array(fields["distortion_coefficients"], float)
            return Camera.from_matrix(width, height, [fx, 0, cx, 0, fy, cy, 0, 0, 1], model, lens)

    def pose_file(self) -> Path | None:
        return path if (path := self.root(self.path) / self.POSES).is_file() else None

    def read_poses(self, path: Path) -> Trajectory:
        if path != self.pose_file():
            return super().read_poses(path)
        rows = read_numbers(path, read_text(path), columns=8, may_have_more=True)
        stamps, bodies = tum_poses(path, np.column_stack([rows[:, 0] * 1e-9, rows[:, [1, 2, 3, 5, 6, 7, 4]]]))
        with _fields_of(self.root(self.path) / self.SENSOR, "the 4x4 matrix T_BS") as fields:
            return Trajectory(bodies @ _matrix(fields["T_BS"]), stamps, is_optical=True)


def data_set_layout(path: Path) -> type[ImageFolder] | None:
    if (EurocSequence.root(path) / EurocSequence.IMAGES).is_dir():
        return EurocSequence
    found = [kind for kind in (TumSequence, OpenLorisSequence) if (path / kind.IMAGES).is_dir()]
    is_plain = found and list_images(path) and not (path / f"{found[0].IMAGES}.txt").is_file()
    return found[0] if found and not is_plain else None


@contextmanager
def _fields_of(path: Path, expected: str) -> Iterator[Any]:
    """As strings. OpenCV's first line is not YAML."""
    try:
        yield yaml.load(read_text(path).replace("%YAML:1.0", ""), yaml.BaseLoader)
    except (AttributeError, KeyError, TypeError, ValueError, yaml.YAMLError) as error:
        raise FileError(path, f"expected YAML with {expected}") from error


def _matrix(fields: Any) -> np.ndarray:
    return np.array(fields["data"], float).reshape(4, 4)
