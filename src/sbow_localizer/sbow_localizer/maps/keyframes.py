"""The keyframes of a map, whichever preset searches them."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from placewise_core.cameras import Camera, Mount, planar
from placewise_core.errors import FileError
from placewise_core.frames import Frame
from placewise_core.geometry import ORIGIN, Pose
from placewise_core.images import encode_jpeg, network_input
from placewise_core.limits import MAX_KEYFRAMES
from placewise_core.optics import Optics
from placewise_core.recordings.base import Shot
from sbow_localizer.maps.blobs import Blobs, BlobWriter

KEYFRAME_DISTANCE = 0.45
KEYFRAME_TURN = math.radians(10)
PICTURE_SIDE = 256

Located = TypeVar("Located", Frame, Shot)


@dataclass(frozen=True)
class Keyframes:
    is_metric: bool  # otherwise a route map, whose x counts frames
    camera: Camera | None  # the level pinhole that all keyframes are drawn for
    optics: Optics  # of the first drive
    recordings: list[str]
    names: list[str]
    sources: np.ndarray  # each keyframe's index in `recordings`
    poses: np.ndarray  # rows of x, y, yaw, of the base that had that mount
    pictures: Blobs  # JPEG thumbnails; empty if the map was built without
    is_anchored: bool = True  # otherwise the poses are mere odometry, in no other map's frame

    def __len__(self) -> int:
        return len(self.names)

    def pose(self, keyframe: int) -> Pose:
        return Pose(*self.poses[keyframe].tolist())

    def camera_pose(self, keyframe: int) -> Pose:
        return self.pose(keyframe).after(planar(self.optics.mount if self.is_metric else None))

    def camera_to_base(self, frame: Frame) -> Pose:
        """A route's poses are not in metres, so no mount applies to them."""
        return planar(frame.mount).inverse() if self.is_metric else ORIGIN

    def mapped_base(self, frame: Frame) -> Pose:
        """Where the mapping robot's base would be on this robot, if their cameras were in one place."""
        return mapped_base(frame.mount, self.optics.mount) if self.is_metric else ORIGIN

    def recording(self, keyframe: int) -> str:
        return self.recordings[self.sources[keyframe]]


class KeyframeWriter:
    def __init__(
        self, recording: str, keep_pictures: bool, scratch: Path | None, like: Keyframes | None = None
    ) -> None:
        self._recording, self._keep_pictures = _as_text(recording), keep_pictures
        self._is_metric = False
        self._rig = (like.camera, like.optics) if like else None
        self._names: list[str] = []
        self._poses: list[Pose] = []
        self._pictures = BlobWriter(scratch)

    def add(self, frame: Frame) -> None:
        check_size(self._recording, len(self._poses) + 1)
        self._is_metric = frame.true_pose is not None
        self._rig = self._rig or (frame.pinhole, Optics(frame.camera, frame.mount))
        pose = frame.true_pose and frame.true_pose.after(mapped_base(frame.mount, self._rig[1].mount))
        self._poses.append(pose or Pose(len(self._poses), 0, 0))
        self._names.append(_as_text(frame.name))
        self._pictures.append(thumbnail(frame.image) if self._keep_pictures else b"")

    @property
    def camera(self) -> Camera | None:
        return self._rig[0] if self._rig else None

    def finish(self) -> Keyframes:
        if not self._rig:
            raise FileError(self._recording, "has no image with a pose")
        sources, poses = np.zeros(len(self._names), np.int32), np.array(self._poses, float)
        return Keyframes(
            self._is_metric,
            *self._rig,
            [self._recording],
            self._names,
            sources,
            poses,
            self._pictures.finish(),
        )


def mapped_base(mount: Mount | None, mapped: Mount | None) -> Pose:
    return ORIGIN if mount == mapped else planar(mount).after(planar(mapped).inverse())


def check_size(name: object, keyframes: int) -> None:
    if keyframes > MAX_KEYFRAMES:
        raise FileError(name, f"a map holds at most {MAX_KEYFRAMES:,} keyframes; split the route")


def choose_keyframes(frames: Iterable[Located]) -> Iterator[Located]:
    """Frames whose cameras are some way apart, or every frame if they have no poses."""
    last = None
    for frame in frames:
        camera = frame.true_pose and frame.true_pose.after(planar(frame.mount))
        if not (last and camera) or _are_apart(last, camera):
            last = camera
            yield frame


def _as_text(name: str) -> str:
    """A file's name need not be UTF-8, but a message's string must."""
    return name.encode(errors="replace").decode()


def _are_apart(first: Pose, second: Pose) -> bool:
    return first.distance_to(second) >= KEYFRAME_DISTANCE or second.angle_to(first) >= KEYFRAME_TURN


def thumbnail(image: np.ndarray) -> bytes:
    scale = min(1.0, PICTURE_SIDE / max(image.shape))
    size = (math.ceil(image.shape[1] * scale), math.ceil(image.shape[0] * scale))
    return encode_jpeg(network_input(image, size=size))
