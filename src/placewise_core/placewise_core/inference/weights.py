"""Finds a trunk's pretrained weights and checks that they are the right ones."""

import hashlib
import os
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from placewise_core.errors import FileError
from placewise_core.inference.identity import WEIGHTS, Weights
from placewise_core.inference.pretrained import hub_file

WEIGHTS_FILE = "model.safetensors"


def locate_weights(source: Weights = WEIGHTS) -> Path:
    if folder := os.environ.get(source.folder_variable):
        return Path(folder) / WEIGHTS_FILE
    return hub_file(
        source.name, WEIGHTS_FILE, f"set {source.folder_variable} to a copy of it", source.revision
    )


def pretrained_weights(source: Weights = WEIGHTS) -> dict[str, torch.Tensor]:
    path = locate_weights(source)
    try:
        stored = sorted(load_file(path).items())
    except (OSError, SafetensorError) as error:
        raise FileError(path, "is missing or damaged") from error
    weights = {name: tensor.half() for name, tensor in stored if tensor.is_floating_point()}
    digest = hashlib.sha256(b"".join(tensor.numpy().tobytes() for tensor in weights.values())).hexdigest()
    if not digest.startswith(source.digest):
        raise FileError(path, f"does not hold the weights of {source.name}")
    return dict(stored) | {name: tensor.float() for name, tensor in weights.items()}
