"""Builds a map from recordings."""

import math
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from placewise_core.errors import FileError
from placewise_core.frames import Frame
from placewise_core.geometry import Camera, Pose, wrap_angle
from placewise_core.images import encode_jpeg
from placewise_core.inference.heads import LOCAL_FEATURES
from placewise_core.inference.identity import CHANNELS, GRID_COLUMNS, GRID_ROWS
from placewise_core.inference.perception import Perception
from placewise_core.recordings import Recording
from sbow_localizer.grid_match import pack, view_similarity
from sbow_localizer.inverted_file import InvertedFile
from sbow_localizer.keyframe_map import KeyframeMap
from sbow_localizer.vocabulary import Vocabulary

KEYFRAME_DISTANCE = 0.45
KEYFRAME_TURN = math.radians(10)
SAME_PLACE_SIMILARITY = 0.75
VOCABULARY_PICTURES = 300
PICTURE_SIDE = 256


class MapBuilder:
    """Features wait in a file in `scratch` until the vocabulary, which needs them all, has been fitted."""

    def __init__(self, is_metric: bool, keep_pictures: bool = True, scratch: Path | None = None) -> None:
        self._is_metric, self._keep_pictures = is_metric, keep_pictures
        self._spool = tempfile.TemporaryFile(dir=scratch)  # noqa: SIM115
        self._recordings: list[str] = []
        self._names: list[str] = []
        self._sources: list[int] = []
        self._poses: list[Pose] = []
        self._pictures: list[bytes] = []
        self._camera: Camera | None = None

    def start_recording(self, name: str) -> None:
        self._recordings.append(name)

    def add(self, frame: Frame, local_features: np.ndarray) -> None:
        self._spool.write(local_features.astype(np.float16).tobytes())
        self._poses.append(frame.true_pose or Pose(len(self._poses), 0, 0))
        self._names.append(frame.name)
        self._sources.append(len(self._recordings) - 1)
        self._pictures.append(_thumbnail(frame) if self._keep_pictures else b"")
        self._camera = self._camera or frame.camera

    def finish(self) -> KeyframeMap:
        count = len(self._names)
        with self._spool:
            sample = np.linspace(0, count - 1, min(count, VOCABULARY_PICTURES), dtype=int)
            vocabulary = Vocabulary.fit(np.stack([self._features(keyframe) for keyframe in sample]))
            words, packed, place_starts = [], [], []
            place_view = None
            for keyframe in range(count):
                view = vocabulary.describe(self._features(keyframe))
                words.append(vocabulary.quantize(view).astype(np.int16))
                packed.append(pack(view))
                if (
                    place_view is None
                    or self._is_metric
                    or view_similarity(view, place_view) < SAME_PLACE_SIMILARITY
                ):
                    place_starts.append(keyframe)
                    place_view = view
        return KeyframeMap(
            is_metric=self._is_metric,
            camera=self._camera,
            recordings=self._recordings,
            names=self._names,
            sources=np.array(self._sources),
            poses=np.array(self._poses, float),
            place_starts=np.array(place_starts),
            descriptors=np.stack(packed),
            pictures=np.frombuffer(b"".join(self._pictures), np.uint8),
            picture_starts=np.cumsum([0, *map(len, self._pictures)]),
            vocabulary=vocabulary,
            index=InvertedFile.build(np.stack(words), len(vocabulary.words)),
        )

    def _features(self, keyframe: int) -> np.ndarray:
        size = GRID_ROWS * GRID_COLUMNS * CHANNELS * 2
        self._spool.seek(keyframe * size)
        stored = np.frombuffer(self._spool.read(size), np.float16)
        return stored.reshape(GRID_ROWS, GRID_COLUMNS, CHANNELS).astype(np.float32)


def build_map(
    recordings: Sequence[Recording],
    perception: Perception,
    keep_pictures: bool = True,
    scratch: Path | None = None,
) -> KeyframeMap:
    is_metric = any(recording.has_poses for recording in recordings)
    for recording in recordings:
        if recording.has_poses != is_metric:
            raise FileError(recording.path, "has no poses, so it cannot share a map with recordings that do")
    builder = MapBuilder(is_metric, keep_pictures, scratch)
    for recording in recordings:
        builder.start_recording(recording.name)
        for frame in keyframes(tqdm(recording, desc=recording.name, unit="frame", disable=None, leave=False)):
            builder.add(frame, perception(frame.image)[LOCAL_FEATURES])
    return builder.finish()


def keyframes(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Frames some way apart, or every frame if they have no poses."""
    last = None
    for frame in frames:
        pose = frame.true_pose
        if (
            not (last and pose)
            or last.distance_to(pose) >= KEYFRAME_DISTANCE
            or abs(wrap_angle(pose.yaw - last.yaw)) >= KEYFRAME_TURN
        ):
            last = pose
            yield frame


def _thumbnail(frame: Frame) -> bytes:
    scale = min(1.0, PICTURE_SIDE / max(frame.width, frame.height))
    size = (math.ceil(frame.width * scale), math.ceil(frame.height * scale))
    return encode_jpeg(cv2.resize(frame.image, size, interpolation=cv2.INTER_AREA))
