"""Maps and models on disk: safetensors files with a typed header, replaced atomically."""

import json
import os
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from placewise_core.errors import FileError
from placewise_core.inference.identity import TRUNK_ID


def check_writable(path: Path) -> None:
    """Fail before long work, not after it."""
    if path.is_dir():
        raise FileError(path, "is a folder; name a file to write")
    nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
    if not os.access(nearest, os.W_OK) or (nearest != path and not nearest.is_dir()):
        raise FileError(path, "cannot be written")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` only if the block succeeds."""
    check_writable(path)
    if path.exists() and not path.is_file():  # a device or a pipe cannot be replaced
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        yield draft
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@dataclass(frozen=True)
class FileFormat:
    kind: str
    version: int

    def save(self, path: Path, arrays: Mapping[str, np.ndarray], details: Mapping[str, Any]) -> None:
        header = {"kind": self.kind, "version": self.version, "trunk": TRUNK_ID, "details": details}
        packed = {name: np.asarray(array, order="C") for name, array in arrays.items()}
        with replacing(path) as draft:
            draft.write_bytes(save(packed, {"placewise": json.dumps(header)}))

    def load(self, path: Path) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """The arrays and the details that `save` was given."""
        if not path.is_file():
            raise FileError(path, f"is a folder, not a {self.kind}" if path.is_dir() else "no such file")
        try:
            with safe_open(path, "numpy") as file:
                header = json.loads((file.metadata() or {})["placewise"])
                self._check(path, header)
                return {name: file.get_tensor(name) for name in file.keys()}, header["details"]  # noqa: SIM118
        except (SafetensorError, KeyError, ValueError) as error:
            raise FileError(path, f"is not a Placewise {self.kind}, or is damaged") from error

    def _check(self, path: Path, header: Mapping[str, Any]) -> None:
        if header["kind"] != self.kind:
            raise FileError(path, f"is a {header['kind']}, not a {self.kind}")
        if header["version"] != self.version:
            raise FileError(path, f"has format {header['version']}; this release reads format {self.version}")
        if header["trunk"] != TRUNK_ID:
            raise FileError(path, f"was made with the trunk {header['trunk']}, which this release lacks")
