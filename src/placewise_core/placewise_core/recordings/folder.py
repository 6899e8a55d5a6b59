"""A folder of images, with poses, odometry and a calibration if it has them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from placewise_core.cameras import Camera, Mount
from placewise_core.decoding import read_image
from placewise_core.errors import FileError
from placewise_core.frames import Frame
from placewise_core.geometry import Pose
from placewise_core.images import list_images
from placewise_core.odometry import OdometryTrack
from placewise_core.optics import Optics
from placewise_core.recordings.base import UNTIMED_RATE, Recording, Shot
from placewise_core.recordings.calibration import read_kitti_calibration, read_ros_calibration
from placewise_core.recordings.scan_file import read_scans
from placewise_core.recordings.trajectory import LATEST_SECONDS, Trajectory, read_trajectory
from placewise_core.scans import ScanTrack

POSES_FILE, ODOMETRY_FILE, CAMERA_FILE = "poses.txt", "odometry.txt", "camera.yaml"
SCANS_FILE = "scans.txt"
SAME_SUFFIXES = {".csv": ".txt", ".tsv": ".txt", ".yml": ".yaml"}
NANOSECOND_DIGITS = 16


class ImageFolder(Recording):
    """Subclasses for the layouts of data sets override the methods that read each part."""

    has_row_per_image = True  # if a pose file has as many rows as there are images

    def __init__(self, path: Path, mount: Mount | None = None, uses_odometry: bool = True) -> None:
        super().__init__(path)
        self.images, self._own_stamps = self.read_images()
        if not self.images:
            raise FileError(path, "holds no images")
        self.optics = Optics(self.read_calibration(), mount or self.read_mount())
        poses = self._at_images(self.pose_file(), is_odometry=False)
        odometry = self._at_images(self.odometry_file() if uses_odometry else None, is_odometry=True)
        self._trajectory = poses
        self._scans = read_scans(scans) if (scans := self.find(SCANS_FILE)) else ScanTrack()
        self.has_poses, self.has_odometry = poses is not None, odometry is not None
        self.poses: list[Pose | None] = poses.of_base(self.optics.mount) if poses else []
        self.odometry: list[Pose | None] = odometry.of_base(self.optics.mount) if odometry else []
        stamps = [track.stamps for track in (odometry, poses) if track and track.stamps is not None]
        if not self.has_row_per_image and self._own_stamps is not None:
            stamps.append(self._own_stamps)
        self.stamps: list[float] = (stamps[0] if stamps else np.arange(len(self)) / UNTIMED_RATE).tolist()
        self._odometry_track = OdometryTrack()
        for stamp, pose in zip(self.stamps, self.odometry if self._scans else (), strict=False):
            if pose:
                self._odometry_track.add(stamp, pose)

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, index: int) -> Frame:
        return self.frame(self._shot(index))

    def shots(self) -> Iterator[Shot]:
        return map(self._shot, range(len(self)))

    def read_images(self) -> tuple[list[Path], np.ndarray | None]:
        """With their stamps, if those are known without a pose file."""
        return (images := list_images(self.path)), stamps_in_names(images)

    def read_calibration(self) -> Camera | None:
        if path := self.find(CAMERA_FILE):
            return read_ros_calibration(path)
        if path := self.find("calib.txt"):
            height, width = read_image(self.images[0]).shape[:2]
            return read_kitti_calibration(path, width, height)
        return None

    def read_mount(self) -> Mount | None:
        return None

    def pose_file(self) -> Path | None:
        return self.find(POSES_FILE)

    def odometry_file(self) -> Path | None:
        return self.find(ODOMETRY_FILE)

    def read_poses(self, path: Path) -> Trajectory:
        return read_trajectory(path)

    def find(self, name: str) -> Path | None:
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

    def _shot(self, index: int) -> Shot:
        odometry, truth = (poses[index] if poses else None for poses in (self.odometry, self.poses))
        image, stamp = self.images[index], self.stamps[index]
        true_mount = (
            self._trajectory.mount_at(index, truth, self.optics.mount) if self._trajectory and truth else None
        )
        scan = self._scans.at(stamp, self._odometry_track.at)
        return Shot(image.name, stamp, image, odometry, truth, scan=scan, true_mount=true_mount)

    def _at_images(self, path: Path | None, is_odometry: bool) -> Trajectory | None:
        if path is None:
            return None
        if is_odometry:
            self.odometry_source = path.name
        else:
            self.pose_source = path.name
        trajectory = self.read_poses(path)
        if self.has_row_per_image and len(trajectory) == len(self):
            return trajectory
        if self._own_stamps is None or trajectory.stamps is None:
            remedy = "give one for each, or stamp the rows and name the images by their stamps"
            raise FileError(path, f"has {len(trajectory)} rows for {len(self)} images; {remedy}")
        interpolated = trajectory.at(self._own_stamps)
        if np.isnan(interpolated.matrices).all():
            spans = [
                f"{times[0]:.1f} to {times[-1]:.1f} s" for times in (trajectory.stamps, self._own_stamps)
            ]
            raise FileError(path, f"its rows are stamped from {spans[0]}, but the images from {spans[1]}")
        return interpolated


def stamps_in_names(images: list[Path]) -> np.ndarray | None:
    """From names that are seconds with a decimal point, or nanoseconds. Others may only count frames."""
    names = [image.stem for image in images]
    if all(name.isdecimal() and len(name) >= NANOSECOND_DIGITS for name in names):
        stamps = np.array(names, float) * 1e-9
    elif all("." in name and name.replace(".", "", 1).isdecimal() for name in names):
        stamps = np.array(names, float)
    else:
        return None
    return stamps if (stamps < LATEST_SECONDS).all() else None
