"""Calibration files: ROS `camera.yaml` and KITTI `calib.txt`."""

from pathlib import Path

import numpy as np
import yaml

from placewise_core.errors import FileError
from placewise_core.geometry import Camera
from placewise_core.tables import read_text


def read_ros_calibration(path: Path) -> Camera | None:
    try:
        fields = yaml.safe_load(read_text(path))
        matrix = np.array(fields["camera_matrix"]["data"], float).reshape(9)
        return Camera.from_matrix(int(fields["image_width"]), int(fields["image_height"]), matrix)
    except yaml.YAMLError as error:
        raise FileError(path, f"is not valid YAML: {' '.join(str(error).split())}") from error
    except (KeyError, TypeError, ValueError) as error:
        raise FileError(path, "expected YAML with image_width, image_height and camera_matrix") from error


def write_ros_calibration(path: Path, camera: Camera) -> None:
    matrix = {"rows": 3, "cols": 3, "data": camera.matrix()}
    fields = {"image_width": camera.width, "image_height": camera.height, "camera_matrix": matrix}
    path.write_text(yaml.safe_dump(fields, default_flow_style=None, sort_keys=False))


def read_kitti_calibration(path: Path, width: int, height: int) -> Camera | None:
    """From the first projection matrix; KITTI's rectified cameras share their intrinsics."""
    try:
        first = read_text(path).strip().splitlines()[0]
        projection = np.array(first.rpartition(":")[2].split(), float).reshape(3, 4)
    except (IndexError, ValueError) as error:
        raise FileError(path, "expected the 12 numbers of a projection matrix on the first line") from error
    return Camera.from_matrix(width, height, projection[:, :3].ravel())
