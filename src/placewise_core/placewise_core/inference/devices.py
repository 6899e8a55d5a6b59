"""Chooses between the CPU and an NVIDIA GPU."""

import logging
import re
from ctypes.util import find_library

from placewise_core.errors import PlacewiseError

log = logging.getLogger(__name__)


def resolve_device(device: str) -> str:
    """`cpu` or `cuda:N`, from those or `cuda` or `auto`."""
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", device):
        raise PlacewiseError(f"device '{device}': expected auto, cpu, cuda or cuda:N")
    # Without the driver there is no need for torch, whose import takes seconds.
    if device == "cpu" or (device == "auto" and not find_library("cuda")):
        return "cpu"
    import torch

    index = int(device.partition(":")[2] or 0)
    if index >= torch.cuda.device_count():
        if device == "auto":
            return "cpu"
        raise PlacewiseError(
            f"device '{device}': torch {torch.__version__} finds no such GPU; use auto or cpu"
        )
    try:
        # torch also lists a GPU whose driver is too old, that it has no kernels for, or that is full.
        torch.ones(1, device=f"cuda:{index}").add(1).item()
    except (AssertionError, RuntimeError) as error:
        return instead_of_gpu(device, error)
    return f"cuda:{index}"


def instead_of_gpu(device: str, error: Exception) -> str:
    """The CPU, unless the GPU was asked for by name."""
    cause = f"the GPU cannot be started: {str(error).strip().partition(chr(10))[0]}"
    if device != "auto":
        raise PlacewiseError(f"device '{device}': {cause}; use auto or cpu") from error
    log.warning("%s; running on the CPU", cause)
    return "cpu"
