"""The floors, drives and keyframes of a map, whichever preset searches them."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from placewise_core.cameras import UNDER_THE_CAMERA, Camera, Mount, lifted
from placewise_core.errors import FileError
from placewise_core.frames import Frame
from placewise_core.geometry import Pose
from placewise_core.images import encode_jpeg
from placewise_core.limits import MAX_KEYFRAMES
from placewise_core.optics import Optics
from placewise_core.recordings.base import Shot
from placewise_core.scans import Scan
from sbow_localizer.maps.blobs import Blobs, BlobWriter

KEYFRAME_DISTANCE = 0.45
KEYFRAME_TURN = math.radians(10)
PICTURE_QUALITY = 80
KEPT_BEAMS, SCAN_UNIT = 360, 0.005  # metres, so that 16 bits reach 160 m
NO_ROOM = -1

Located = TypeVar("Located", Frame, Shot)


class Floor(NamedTuple):
    name: str = ""
    is_metric: bool = True  # otherwise a route, whose x counts frames
    is_anchored: bool = True  # otherwise its poses are mere odometry, in no other map's frame


class Drive(NamedTuple):
    name: str
    floor: int


class KeyframeCamera(NamedTuple):
    view: Camera | None  # the pinhole that the keyframe's picture and corners are drawn for
    optics: Optics  # of the real camera


@dataclass(frozen=True)
class Keyframes:
    floors: list[Floor]
    drives: list[Drive]
    cameras: list[KeyframeCamera]
    room_names: list[str]
    # The rest has an entry for each keyframe.
    names: list[str]
    drive_ids: np.ndarray
    camera_ids: np.ndarray
    room_ids: np.ndarray  # NO_ROOM for none
    poses: np.ndarray  # x, y and yaw of the base, as recorded
    camera_poses: np.ndarray  # T_map_view, 4x4
    pictures: Blobs  # JPEG; empty if the map was built without
    scans: Blobs  # empty where there was none

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def floor_ids(self) -> np.ndarray:
        return np.array([drive.floor for drive in self.drives])[self.drive_ids]

    @property
    def is_metric(self) -> bool:
        return any(floor.is_metric for floor in self.floors)

    @property
    def optics(self) -> Optics:
        """Those of the first drive stand in for what a query does not say."""
        return self.cameras[0].optics

    @property
    def recordings(self) -> list[str]:
        return [drive.name for drive in self.drives]

    def pose(self, keyframe: int) -> Pose:
        return Pose(*self.poses[keyframe].tolist())

    def floor(self, keyframe: int) -> Floor:
        return self.floors[self.floor_ids[keyframe]]

    def recording(self, keyframe: int) -> str:
        return self.drives[self.drive_ids[keyframe]].name

    def camera(self, keyframe: int) -> Camera | None:
        return self.cameras[self.camera_ids[keyframe]].view

    def can_solve(self, keyframe: int) -> bool:
        """Whether its corners give a metric pose."""
        return bool(self.floor(keyframe).is_metric and self.camera(keyframe))

    def scan(self, keyframe: int) -> np.ndarray:
        """Rows of x and y on the base: the laser, then its returns. Empty without a scan."""
        return np.frombuffer(self.scans[keyframe], "<i2").reshape(-1, 2) * SCAN_UNIT


class KeyframeWriter:
    """Collects the keyframes of one drive, as a floor of its own."""

    def __init__(self, recording: str, keep_pictures: bool, scratch: Path | None) -> None:
        self._recording, self._keep_pictures = as_text(recording), keep_pictures
        self._is_metric = False
        self._cameras: dict[tuple[Camera | None, Camera | None], KeyframeCamera] = {}
        self._names: list[str] = []
        self._camera_ids: list[int] = []
        self._poses: list[Pose] = []
        self._camera_poses: list[np.ndarray] = []
        self._pictures, self._scans = BlobWriter(scratch), BlobWriter(scratch)

    def add(self, frame: Frame, picture: np.ndarray) -> None:
        """`picture` is the frame as the networks saw it."""
        check_size(self._recording, len(self._poses) + 1)
        self._is_metric = frame.true_pose is not None
        key = frame.view_camera, frame.camera
        self._cameras.setdefault(key, KeyframeCamera(frame.view_camera, Optics(frame.camera, frame.mount)))
        self._camera_ids.append(list(self._cameras).index(key))
        self._poses.append(pose := frame.true_pose or Pose(len(self._poses), 0, 0))
        on_base = frame.view_on_base(frame.true_mount) if self._is_metric else UNDER_THE_CAMERA.matrix(True)
        self._camera_poses.append(lifted(pose) @ on_base)
        self._names.append(as_text(frame.name))
        self._pictures.append(encode_jpeg(picture, PICTURE_QUALITY) if self._keep_pictures else b"")
        self._scans.append(_packed(frame.scan) if frame.scan and self._is_metric else b"")

    def finish(self) -> Keyframes:
        if not self._names:
            raise FileError(self._recording, "has no image with a pose")
        return Keyframes(
            floors=[Floor(is_metric=self._is_metric)],
            drives=[Drive(self._recording, 0)],
            cameras=list(self._cameras.values()),
            room_names=[],
            names=self._names,
            drive_ids=np.zeros(len(self._names), np.int32),
            camera_ids=np.array(self._camera_ids, np.int32),
            room_ids=np.full(len(self._names), NO_ROOM, np.int32),
            poses=np.array(self._poses, float),
            camera_poses=np.array(self._camera_poses),
            pictures=self._pictures.finish(),
            scans=self._scans.finish(),
        )


def check_size(name: object, keyframes: int) -> None:
    if keyframes > MAX_KEYFRAMES:
        raise FileError(name, f"a map holds at most {MAX_KEYFRAMES:,} keyframes; split the route")


def choose_keyframes(frames: Iterable[Located]) -> Iterator[Located]:
    """Frames whose cameras are some way apart, or every frame if they have no poses."""
    last = None
    for frame in frames:
        mount: Mount = frame.true_mount or frame.mount or UNDER_THE_CAMERA
        camera = lifted(frame.true_pose) @ mount.matrix() if frame.true_pose else None
        if last is None or camera is None or _are_apart(last, camera):
            last = camera
            yield frame


def _are_apart(first: np.ndarray, second: np.ndarray) -> bool:
    cosine = (np.vdot(first[:3, :3], second[:3, :3]) - 1) / 2
    return bool(
        math.dist(first[:3, 3], second[:3, 3]) >= KEYFRAME_DISTANCE or cosine <= math.cos(KEYFRAME_TURN)
    )


def _packed(scan: Scan) -> bytes:
    points = np.vstack([scan.origin, scan.thinned(KEPT_BEAMS).returns()]) / SCAN_UNIT
    return points[np.abs(points).max(axis=1) < 2**15 - 1].round().astype("<i2").tobytes()


def as_text(name: str) -> str:
    """A file's name need not be UTF-8, but a message's string must."""
    return name.encode(errors="replace").decode()
