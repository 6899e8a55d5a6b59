"""The processes that share a training run under torchrun. A process on its own is a team of one."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar

import torch
from torch import distributed

from placewise_core.inference.devices import resolve_device

Item = TypeVar("Item")
PATIENCE = timedelta(hours=12)  # while another rank reads its share of the pictures


@dataclass(frozen=True)
class Rank:
    device: str = "cpu"
    index: int = 0
    count: int = 1

    @property
    def leads(self) -> bool:
        return self.index == 0

    def share(self, items: Sequence[Item]) -> Sequence[Item]:
        return items[self.index :: self.count]

    def wait_for_all(self) -> None:
        if self.count > 1:
            distributed.barrier()


@contextmanager
def joined(device: str) -> Iterator[Rank]:
    device = resolve_device(device)
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Rank(device)
        return
    if device != "cpu":
        device = resolve_device(f"cuda:{os.environ['LOCAL_RANK']}")
        torch.cuda.set_device(device)
    distributed.init_process_group("gloo" if device == "cpu" else "nccl", timeout=PATIENCE)
    try:
        yield Rank(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
