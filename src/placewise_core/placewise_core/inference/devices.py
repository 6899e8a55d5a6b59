"""Chooses between the CPU and an NVIDIA GPU."""

import re
from ctypes.util import find_library

from placewise_core.errors import PlacewiseError


def resolve_device(device: str) -> str:
    """`cpu` or `cuda:N`, from those or `cuda` or `auto`."""
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", device):
        raise PlacewiseError(f"device '{device}': expected auto, cpu, cuda or cuda:N")
    # Without the driver there is no need for torch, whose import takes seconds.
    if device == "cpu" or (device == "auto" and not find_library("cuda")):
        return "cpu"
    import torch

    index = int(device.partition(":")[2] or 0)
    if index < torch.cuda.device_count():
        return f"cuda:{index}"
    if device == "auto":
        return "cpu"
    raise PlacewiseError(f"device '{device}': torch {torch.__version__} finds no such GPU; use auto or cpu")
