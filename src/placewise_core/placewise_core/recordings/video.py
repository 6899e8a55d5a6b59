"""A video file."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

import cv2

from placewise_core.errors import FileError
from placewise_core.frames import Frame
from placewise_core.recordings.base import UNTIMED_RATE, Recording

VIDEO_SUFFIXES = {".avi", ".m4v", ".mkv", ".mov", ".mp4", ".webm"}


class Video(Recording):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        capture = self._open()
        self._length = max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 1)
        self._rate = capture.get(cv2.CAP_PROP_FPS) or UNTIMED_RATE
        if not capture.grab():
            raise FileError(path, "is not a video that can be decoded")

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Frame]:
        capture = self._open()
        for index in count():
            found, image = capture.read()
            if not found:
                return
            yield Frame(str(index), index / self._rate, image)

    def _open(self) -> cv2.VideoCapture:
        return cv2.VideoCapture(str(self.path.absolute()), cv2.CAP_FFMPEG)
