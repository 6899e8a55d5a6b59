"""What every kind of recording offers."""

import logging
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from placewise_core.cameras import Mount
from placewise_core.decoding import Decoded, decode_file
from placewise_core.errors import FileError, ImageError
from placewise_core.frames import Frame
from placewise_core.geometry import Pose
from placewise_core.occupancy import OccupancyGrid
from placewise_core.optics import Optics
from placewise_core.scans import Scan

log = logging.getLogger(__name__)

UNTIMED_RATE = 5.0  # frames a second, for a recording without stamps


@dataclass(frozen=True)
class Choices:
    """What the user says about a recording. The topics apply to bags."""

    image_topic: str | None = None
    odom_topic: str | None = None  # or `none`
    poses: str | None = None  # `tf`, `none` or a topic
    optics: Optics = field(default_factory=Optics)  # instead of the recording's own
    is_for_map: bool = False  # then odometry stands in for missing poses, and doubtful clocks are refused
    clock_offset: float | None = None  # seconds by which the camera's clock is ahead; None to find out


class Shot(NamedTuple):
    """A frame whose picture has not been decoded yet."""

    name: str
    stamp: float
    source: Any
    odometry: Pose | None = None
    true_pose: Pose | None = None
    true_room: str | None = None
    mount: Mount | None = None  # at this moment, if the camera is on a moving joint
    scan: Scan | None = None
    true_mount: Mount | None = None


class Recording(ABC):
    has_poses = False
    has_odometry = False
    is_anchored = True  # otherwise its poses are mere odometry
    is_continuous = False  # its frames are surely one unbroken drive, with true stamps
    pose_source, odometry_source = "its ground truth", "its odometry"  # as messages name them
    optics = Optics()
    grid: OccupancyGrid | None = None  # that its robot navigated on

    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = Path(os.path.normpath(path.absolute())).name

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def shots(self) -> Iterator[Shot]: ...

    def outline(self) -> Iterator[Shot]:
        """The shots, for a caller that needs no pictures."""
        return self.shots()

    def decode(self, source: Any, reduced: bool) -> Decoded:
        return decode_file(source, reduced)

    def __iter__(self) -> Iterator[Frame]:
        return self.frames(self.shots())

    def frame(self, shot: Shot, reduced: bool = True) -> Frame:
        (image, size), (camera, mount, is_assumed) = self.decode(shot.source, reduced), self.optics
        return Frame(
            name=shot.name,
            stamp=shot.stamp,
            image=image,
            odometry=shot.odometry,
            camera=camera,
            true_pose=shot.true_pose if self.has_poses else None,
            mount=shot.mount or mount,
            true_room=shot.true_room,
            source_size=size,
            scan=shot.scan,
            is_camera_assumed=is_assumed,
            true_mount=shot.true_mount if self.has_poses else None,
        )

    def frames(self, shots: Iterable[Shot], reduced: bool = True) -> Iterator[Frame]:
        """A damaged message is skipped and counted. A damaged file is an error, since it can be mended."""
        skipped, total, cause = 0, 0, ""
        for shot in shots:
            total += 1
            try:
                yield self.frame(shot, reduced)
            except ImageError as error:
                skipped, cause = skipped + 1, str(error)
        if skipped and skipped == total:
            raise FileError(self.path, cause)
        if skipped:
            log.warning("%s: skipped %d of %d images: %s", self.path, skipped, total, cause)

    def shots_with_progress(self) -> Iterable[Shot]:
        """With a progress bar on a terminal."""
        return tqdm(self.shots(), self.name, len(self), unit="frame", disable=None, leave=False)

    def with_progress(self) -> Iterator[Frame]:
        return self.frames(self.shots_with_progress())
