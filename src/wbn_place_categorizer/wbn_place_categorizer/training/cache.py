"""Keeps what a frozen network makes of each view, so that no run or resumed run computes it twice."""

import hashlib
import os
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from torch import nn
from tqdm import tqdm

from placewise_core.inference.batches import Frozen, accelerated
from placewise_core.inference.identity import TRUNK_ID
from wbn_place_categorizer.training.views import VIEWS_VERSION, View

BATCH = 32


def file_digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:24]


def cache_name(name: str, contents: Iterable[bytes] = ()) -> str:
    """A folder name that changes with the network, the trunk and the way views are made."""
    digest = hashlib.sha256(f"{name} {TRUNK_ID} {VIEWS_VERSION}".encode())
    for content in contents:
        digest.update(content)
    return f"{Path(name).name}-{digest.hexdigest()[:12]}"


class FeatureCache:
    def __init__(
        self, folder: Path, build: Callable[[], nn.Module], device: str, with_faults: bool = True
    ) -> None:
        """The folder belongs to the network that `build` returns."""
        self._folder, self._build, self._device, self._with_faults = folder, build, device, with_faults

    @cached_property
    def network(self) -> Frozen:
        return accelerated(self._build(), self._device)

    def fill(self, views: Sequence[View]) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        missing = [view for view in views if not self._file(view).exists()]
        with tqdm(
            total=len(missing),
            desc=self._folder.name.rpartition("-")[0],
            unit="view",
            disable=None,
            leave=False,
        ) as bar:
            for start in range(0, len(missing), BATCH):
                batch = missing[start : start + BATCH]
                (outputs,) = self.network([view.render(self._with_faults) for view in batch])
                for view, output in zip(batch, outputs.half().cpu().numpy(), strict=True):
                    draft = self._folder / f"draft-{os.getpid()}.npy"
                    np.save(draft, output)
                    draft.replace(self._file(view))
                bar.update(len(batch))

    def __getitem__(self, view: View) -> np.ndarray:
        return np.load(self._file(view))

    def _file(self, view: View) -> Path:
        return self._folder / f"{view.digest}-{view.number}.npy"
