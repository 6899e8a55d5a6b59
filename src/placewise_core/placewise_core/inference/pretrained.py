"""Pretrained weights for training, from Hugging Face by name or from a folder."""

import logging
import os
from pathlib import Path
from pickle import UnpicklingError

from safetensors import SafetensorError
from torch import Tensor, nn

from placewise_core.errors import FileError

log = logging.getLogger(__name__)

WEIGHT_SUFFIXES = (".safetensors", ".pth", ".pt", ".bin")


def hub_file(name: str, file: str, remedy: str, revision: str | None = None) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    try:
        if not try_to_load_from_cache(name, file, revision=revision):
            log.info("downloading %s from Hugging Face", name)
        return Path(hf_hub_download(name, file, revision=revision))
    except (OSError, errors.HFValidationError) as error:
        raise FileError(name, f"is not here and cannot be downloaded; {remedy}") from error


def load_pretrained(network: nn.Module, source: str) -> None:
    """`source` is a file, a folder or a name on the hub. It may hold more layers than the network has."""
    state = _read(source)
    wanted = {k: v for k, v in network.state_dict().items() if not k.endswith("num_batches_tracked")}
    for name, tensor in wanted.items():
        if name not in state or state[name].shape != tensor.shape:
            raise FileError(source, f"holds the weights of another network: {name} does not fit")
    network.load_state_dict(state, strict=False)


def _read(source: str) -> dict[str, Tensor]:
    from timm.models import load_state_dict  # slow to import

    path = Path(source).expanduser()
    if path.is_dir():
        if not (files := [file for suffix in WEIGHT_SUFFIXES for file in sorted(path.glob(f"*{suffix}"))]):
            raise FileError(path, f"holds no file ending in {' or '.join(WEIGHT_SUFFIXES)}")
        path = files[0]
    elif not path.exists():
        path = hub_file(source, "model.safetensors", "give --weights a folder with a copy")
    try:
        return load_state_dict(str(path), weights_only=True)
    except (SafetensorError, UnpicklingError, RuntimeError, EOFError) as error:
        raise FileError(path, "is not a file of weights, or is damaged") from error
