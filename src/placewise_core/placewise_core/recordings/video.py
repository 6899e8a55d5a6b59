"""A video file."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

import cv2
import numpy as np

from placewise_core.decoding import TOO_LARGE, Decoded
from placewise_core.errors import FileError
from placewise_core.limits import MAX_PIXELS
from placewise_core.recordings.base import UNTIMED_RATE, Recording, Shot

VIDEO_SUFFIXES = {".avi", ".m4v", ".mkv", ".mov", ".mp4", ".webm"}


class Video(Recording):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        capture = self._open()
        self._length = max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 1)
        self._rate = capture.get(cv2.CAP_PROP_FPS) or UNTIMED_RATE
        if capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT) > MAX_PIXELS:
            raise FileError(path, TOO_LARGE)
        if not capture.grab():
            raise FileError(path, "is not a video that can be decoded")

    def __len__(self) -> int:
        return self._length

    def decode(self, source: np.ndarray, reduced: bool) -> Decoded:
        return Decoded(source)

    def shots(self) -> Iterator[Shot]:
        capture = self._open()
        for index in count():
            found, image = capture.read()
            if not found:
                return
            yield Shot(str(index), index / self._rate, image)

    def _open(self) -> cv2.VideoCapture:
        return cv2.VideoCapture(str(self.path.absolute()), cv2.CAP_FFMPEG)
