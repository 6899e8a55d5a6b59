"""Maps and models on disk: safetensors files with a typed header, replaced atomically."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from placewise_core.drafts import replacing
from placewise_core.errors import FileError
from placewise_core.inference.identity import FAST_TRUNK_ID, TRUNK_ID


def _header(file: Any) -> dict[str, Any]:
    return dict(json.loads((file.metadata() or {})["placewise"]))


def saved_version(path: Path) -> int:
    """Of a file that has been loaded."""
    with safe_open(path, "numpy") as file:
        return int(_header(file)["version"])


def saved_kind(path: Path) -> str | None:
    """What a Placewise file says that it is; None for any other file."""
    try:
        with safe_open(path, "numpy") as file:
            return str(_header(file)["kind"])
    except (SafetensorError, KeyError, ValueError):
        return None


@dataclass(frozen=True)
class FileFormat:
    kind: str
    version: int
    oldest: int | None = None  # the oldest version that is read, if the caller migrates it

    def save(
        self, path: Path, arrays: Mapping[str, np.ndarray], details: Mapping[str, Any], trunk: str = TRUNK_ID
    ) -> None:
        header = {"kind": self.kind, "version": self.version, "trunk": trunk, "details": details}
        packed = {name: np.asarray(array, order="C") for name, array in arrays.items()}
        with replacing(path) as draft:
            draft.touch()
            mode = draft.stat().st_mode
            save_file(packed, draft, {"placewise": json.dumps(header)})
            draft.chmod(mode)  # safetensors ignores the umask

    def load(self, path: Path, lazy_suffix: str | None = None) -> tuple[dict[str, Any], dict[str, Any]]:
        """What `save` was given. Arrays named with `lazy_suffix` are read only where they are sliced."""
        if not path.is_file():
            raise FileError(path, f"is a folder, not a {self.kind}" if path.is_dir() else "no such file")
        try:
            # The pages that were copied stay resident while their mapping lives, so lazy arrays get another.
            with safe_open(path, "numpy") as file:
                header, lazy = _header(file), safe_open(path, "numpy")
                self._check(path, header)
                arrays = {}
                for name in file.offset_keys():
                    is_lazy = lazy_suffix is not None and name.endswith(lazy_suffix)
                    arrays[name] = lazy.get_slice(name) if is_lazy else file.get_tensor(name)
            return arrays, header["details"]
        except (SafetensorError, KeyError, ValueError) as error:
            raise FileError(path, f"is not a Placewise {self.kind}, or is damaged") from error

    def details(self, path: Path) -> dict[str, Any]:
        """Without reading the arrays."""
        return self.load(path, lazy_suffix="")[1]

    def _check(self, path: Path, header: Mapping[str, Any]) -> None:
        if header["kind"] != self.kind:
            raise FileError(path, f"is a {header['kind']}, not a {self.kind}")
        if header["version"] not in range(self.oldest or self.version, self.version + 1):
            known = f"formats {self.oldest} to {self.version}" if self.oldest else f"format {self.version}"
            raise FileError(path, f"has format {header['version']}; this release reads {known}")
        if header["trunk"] not in (TRUNK_ID, FAST_TRUNK_ID):
            raise FileError(path, f"was made with the trunk {header['trunk']}, which this release lacks")


MAP_FILE = FileFormat("map", 2, oldest=1)  # its details name its preset, which every node needs
