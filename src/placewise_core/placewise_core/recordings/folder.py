"""A folder of images, with poses, odometry and a calibration if it has them."""

from collections.abc import Iterator
from pathlib import Path

from placewise_core.cameras import Camera, Mount
from placewise_core.decoding import read_image
from placewise_core.errors import FileError
from placewise_core.frames import Frame
from placewise_core.images import list_images
from placewise_core.optics import Optics
from placewise_core.recordings.base import UNTIMED_RATE, Recording, Shot
from placewise_core.recordings.calibration import read_kitti_calibration, read_ros_calibration
from placewise_core.recordings.trajectory import Trajectory, read_trajectory

POSES_FILE, ODOMETRY_FILE, CAMERA_FILE = "poses.txt", "odometry.txt", "camera.yaml"
SAME_SUFFIXES = {".csv": ".txt", ".tsv": ".txt", ".yml": ".yaml"}


class ImageFolder(Recording):
    def __init__(self, path: Path, mount: Mount | None = None) -> None:
        super().__init__(path)
        self.images = list_images(path)
        if not self.images:
            raise FileError(path, "holds no images")
        poses, odometry = self._trajectory(POSES_FILE), self._trajectory(ODOMETRY_FILE)
        self.poses, self.has_poses = poses.of_base(mount) if poses else [], poses is not None
        self.odometry, self.has_odometry = odometry.of_base(mount) if odometry else [], odometry is not None
        stamped = (track.stamps for track in (odometry, poses) if track and track.stamps)
        self.stamps = next(stamped, [index / UNTIMED_RATE for index in range(len(self))])
        self.optics = Optics(self._calibration(), mount)

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, index: int) -> Frame:
        return self.frame(self._shot(index))

    def shots(self) -> Iterator[Shot]:
        return map(self._shot, range(len(self)))

    def _shot(self, index: int) -> Shot:
        odometry, truth = (poses[index] if poses else None for poses in (self.odometry, self.poses))
        return Shot(self.images[index].name, self.stamps[index], self.images[index], odometry, truth)

    def _find(self, name: str) -> Path | None:
        """In either case, and with any of its usual extensions."""
        wanted, pattern = Path(name), "".join(f"[{letter}{letter.upper()}]" for letter in Path(name).stem)
        found = sorted(
            file
            for file in self.path.glob(f"{pattern}.*")
            if SAME_SUFFIXES.get(file.suffix.lower(), file.suffix.lower()) == wanted.suffix
        )
        if len(found) > 1:
            raise FileError(self.path, f"holds both {found[0].name} and {found[1].name}; keep one")
        return found[0] if found else None

    def _trajectory(self, name: str) -> Trajectory | None:
        if not (path := self._find(name)):
            return None
        trajectory = read_trajectory(path)
        if len(trajectory.poses) != len(self):
            raise FileError(path, f"has {len(trajectory.poses)} rows for {len(self)} images")
        return trajectory

    def _calibration(self) -> Camera | None:
        if path := self._find(CAMERA_FILE):
            return read_ros_calibration(path)
        if path := self._find("calib.txt"):
            height, width = read_image(self.images[0]).shape[:2]
            return read_kitti_calibration(path, width, height)
        return None
