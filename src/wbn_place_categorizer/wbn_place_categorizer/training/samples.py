"""Views as the trainable layers take them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from placewise_core.inference.trunk import to_float_rgb
from wbn_place_categorizer.training.views import View


class Samples(Protocol):
    def batches(self, rows: Iterable[Sequence[int]]) -> Iterator[Tensor]: ...


class Encoded:
    """In memory, after the frozen layers."""

    def __init__(self, table: np.ndarray, device: str) -> None:
        self._table, self._device = torch.from_numpy(table), device

    def batches(self, rows: Iterable[Sequence[int]]) -> Iterator[Tensor]:
        return (self._table[list(chosen)].to(self._device).float() for chosen in rows)


class Streamed(Dataset):
    """Read anew for each batch, for sets that fit in no memory and networks with nothing worth caching."""

    def __init__(self, views: Sequence[View], encoder: nn.Module, device: str) -> None:
        self._views, self._encoder, self._device = views, encoder.to(device), device

    def __getitem__(self, row: int) -> np.ndarray:
        return self._views[row].render()

    def batches(self, rows: Iterable[Sequence[int]]) -> Iterator[Tensor]:
        workers = 0 if self._device == "cpu" else 4
        for pictures in DataLoader(self, batch_sampler=map(list, rows), num_workers=workers):
            yield self._encoder(to_float_rgb(pictures.to(self._device)))
