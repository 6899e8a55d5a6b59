"""The keyframes of a map, whichever preset searches them."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from placewise_core.frames import Frame
from placewise_core.geometry import Camera, Pose
from placewise_core.images import encode_jpeg
from sbow_localizer.maps.blobs import Blobs, BlobWriter

KEYFRAME_DISTANCE = 0.45
KEYFRAME_TURN = math.radians(10)
PICTURE_SIDE = 256


@dataclass(frozen=True)
class Keyframes:
    is_metric: bool  # otherwise a route map, whose x counts frames
    camera: Camera | None
    recordings: list[str]
    names: list[str]
    sources: np.ndarray  # each keyframe's index in `recordings`
    poses: np.ndarray  # rows of x, y, yaw
    pictures: Blobs  # JPEG thumbnails; empty if the map was built without

    def __len__(self) -> int:
        return len(self.names)

    def pose(self, keyframe: int) -> Pose:
        return Pose(*self.poses[keyframe].tolist())

    def recording(self, keyframe: int) -> str:
        return self.recordings[self.sources[keyframe]]


class KeyframeWriter:
    def __init__(self, recording: str, keep_pictures: bool, scratch: Path | None) -> None:
        self._recording, self._keep_pictures = recording, keep_pictures
        self._is_metric = False
        self._camera: Camera | None = None
        self._names: list[str] = []
        self._poses: list[Pose] = []
        self._pictures = BlobWriter(scratch)

    def add(self, frame: Frame) -> None:
        self._is_metric, self._camera = frame.true_pose is not None, frame.camera
        self._poses.append(frame.true_pose or Pose(len(self._poses), 0, 0))
        self._names.append(frame.name)
        self._pictures.append(thumbnail(frame.image) if self._keep_pictures else b"")

    def finish(self) -> Keyframes:
        sources, poses = np.zeros(len(self._names), np.int32), np.array(self._poses, float)
        return Keyframes(
            self._is_metric,
            self._camera,
            [self._recording],
            self._names,
            sources,
            poses,
            self._pictures.finish(),
        )


def choose_keyframes(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Frames some way apart, or every frame if they have no poses."""
    last = None
    for frame in frames:
        if not (last and frame.true_pose) or _are_apart(last, frame.true_pose):
            last = frame.true_pose
            yield frame


def _are_apart(first: Pose, second: Pose) -> bool:
    return first.distance_to(second) >= KEYFRAME_DISTANCE or second.angle_to(first) >= KEYFRAME_TURN


def thumbnail(image: np.ndarray) -> bytes:
    scale = min(1.0, PICTURE_SIDE / max(image.shape))
    size = (math.ceil(image.shape[1] * scale), math.ceil(image.shape[0] * scale))
    return encode_jpeg(cv2.resize(image, size, interpolation=cv2.INTER_AREA))
