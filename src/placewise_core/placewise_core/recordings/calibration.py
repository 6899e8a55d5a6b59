"""Calibration files: ROS `camera.yaml` and KITTI `calib.txt`."""

from pathlib import Path

import numpy as np
import yaml

from placewise_core.cameras import Camera
from placewise_core.errors import FileError
from placewise_core.tables import SEPARATORS, read_text

MODELS = "plumb_bob, rational_polynomial or equidistant"


def read_ros_calibration(path: Path) -> Camera | None:
    """None if it holds the zeros of an uncalibrated camera."""
    try:
        fields = yaml.safe_load(read_text(path))
        matrix = np.array(fields["camera_matrix"]["data"], float).reshape(9)
        lens = np.array(fields.get("distortion_coefficients", {"data": []})["data"], float)
        size = int(fields["image_width"]), int(fields["image_height"])
        camera = Camera.from_matrix(*size, matrix, fields.get("distortion_model", ""), lens)
    except yaml.YAMLError as error:
        raise FileError(path, f"is not valid YAML: {' '.join(str(error).split())}") from error
    except (KeyError, OverflowError, TypeError, ValueError) as error:
        raise FileError(path, "expected YAML with image_width, image_height and camera_matrix") from error
    if camera is None and matrix[0]:
        raise FileError(path, f"its camera_matrix does not fit its size, or its distortion is not {MODELS}")
    return camera


def write_ros_calibration(path: Path, camera: Camera) -> None:
    matrix = {"rows": 3, "cols": 3, "data": camera.matrix()}
    fields = {"image_width": camera.width, "image_height": camera.height, "camera_matrix": matrix}
    if lens := list(camera.distortion):
        coefficients = {"rows": 1, "cols": len(lens), "data": lens}
        fields |= {"distortion_model": camera.model(), "distortion_coefficients": coefficients}
    path.write_text(yaml.safe_dump(fields, default_flow_style=None, sort_keys=False))


def read_kitti_calibration(path: Path, width: int, height: int) -> Camera | None:
    """From the first projection matrix; KITTI's rectified cameras share their intrinsics."""
    try:
        first = read_text(path).strip().splitlines()[0].rpartition(":")[2]
        projection = np.array(first.translate(SEPARATORS).split(), float).reshape(3, 4)
    except (IndexError, ValueError) as error:
        raise FileError(path, "expected the 12 numbers of a projection matrix on the first line") from error
    return Camera.from_matrix(width, height, projection[:, :3].ravel())
