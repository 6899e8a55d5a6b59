"""A folder of images, with poses, odometry and a calibration if it has them."""

from collections.abc import Iterator
from pathlib import Path

from placewise_core.errors import FileError
from placewise_core.frames import Frame
from placewise_core.geometry import Camera
from placewise_core.images import list_images, read_image
from placewise_core.recordings.base import UNTIMED_RATE, Recording
from placewise_core.recordings.calibration import read_kitti_calibration, read_ros_calibration
from placewise_core.recordings.trajectory import Trajectory, read_trajectory

POSES_FILE, ODOMETRY_FILE, CAMERA_FILE = "poses.txt", "odometry.txt", "camera.yaml"


class ImageFolder(Recording):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.images = list_images(path)
        if not self.images:
            raise FileError(path, "holds no images")
        self._files = {file.name.lower(): file for file in path.iterdir()}
        poses, odometry = self._trajectory(POSES_FILE), self._trajectory(ODOMETRY_FILE)
        self.poses, self.has_poses = poses.poses if poses else [], poses is not None
        self.odometry, self.has_odometry = odometry.poses if odometry else [], odometry is not None
        stamped = (track.stamps for track in (odometry, poses) if track and track.stamps)
        self.stamps = next(stamped, [index / UNTIMED_RATE for index in range(len(self))])
        self.camera = self._calibration()

    def __len__(self) -> int:
        return len(self.images)

    def __iter__(self) -> Iterator[Frame]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: int) -> Frame:
        return Frame(
            name=self.images[index].name,
            stamp=self.stamps[index],
            image=read_image(self.images[index]),
            odometry=self.odometry[index] if self.has_odometry else None,
            camera=self.camera,
            true_pose=self.poses[index] if self.has_poses else None,
        )

    def _trajectory(self, name: str) -> Trajectory | None:
        if name not in self._files:
            return None
        trajectory = read_trajectory(self._files[name])
        if len(trajectory.poses) != len(self):
            raise FileError(self._files[name], f"has {len(trajectory.poses)} rows for {len(self)} images")
        return trajectory

    def _calibration(self) -> Camera | None:
        if CAMERA_FILE in self._files:
            return read_ros_calibration(self._files[CAMERA_FILE])
        if "calib.txt" in self._files:
            height, width = read_image(self.images[0]).shape[:2]
            return read_kitti_calibration(self._files["calib.txt"], width, height)
        return None
