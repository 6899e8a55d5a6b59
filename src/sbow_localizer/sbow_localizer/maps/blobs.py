"""Many small files in one array."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Blobs:
    starts: np.ndarray
    content: Any  # bytes in an array, or in a file that is read where it is sliced

    def __getitem__(self, index: int) -> bytes:
        start, end = self.starts[index : index + 2].tolist()
        return self.content[start:end].tobytes() if end > start else b""

    def whole(self) -> np.ndarray:
        return np.asarray(self.content[: self.size]) if self.size else np.zeros(0, np.uint8)

    @classmethod
    def empty(cls, count: int) -> Blobs:
        return cls(np.zeros(count + 1, np.int64), np.zeros(0, np.uint8))

    @property
    def size(self) -> int:
        return int(self.starts[-1])


class BlobWriter:
    """Collects blobs in an unnamed file in `scratch`, so that a long recording needs little memory."""

    def __init__(self, scratch: Path | None) -> None:
        self._file = tempfile.TemporaryFile(dir=scratch)  # noqa: SIM115
        self._starts = [0]

    def append(self, blob: bytes) -> None:
        self._starts.append(self._starts[-1] + self._file.write(blob))

    def __getitem__(self, index: int) -> bytes:
        """Unlike a mapping of the file, this leaves nothing resident."""
        self._file.seek(self._starts[index])
        return self._file.read(self._starts[index + 1] - self._starts[index])

    def close(self) -> None:
        self._file.close()

    def finish(self) -> Blobs:
        with self._file:
            self._file.flush()
            content = np.memmap(self._file, np.uint8, "r") if self._starts[-1] else np.zeros(0, np.uint8)
        return Blobs(np.array(self._starts), content)


def extended(blobs: Blobs, more: Iterable[bytes], scratch: Path | None) -> Blobs:
    writer = BlobWriter(scratch)
    for blob in chain(map(blobs.__getitem__, range(len(blobs.starts) - 1)), more):
        writer.append(blob)
    return writer.finish()
