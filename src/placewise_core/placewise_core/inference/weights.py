"""Finds the trunk's pretrained weights and checks that they are the right ones."""

import hashlib
import os
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from placewise_core.errors import FileError
from placewise_core.inference.identity import HUB_NAME, HUB_REVISION, WEIGHTS_DIGEST
from placewise_core.inference.pretrained import hub_file

FOLDER_VARIABLE = "PLACEWISE_TRUNK_FOLDER"
WEIGHTS_FILE = "model.safetensors"


def locate_weights() -> Path:
    if folder := os.environ.get(FOLDER_VARIABLE):
        return Path(folder) / WEIGHTS_FILE
    return hub_file(HUB_NAME, WEIGHTS_FILE, f"set {FOLDER_VARIABLE} to a copy of it", HUB_REVISION)


def pretrained_weights() -> dict[str, torch.Tensor]:
    path = locate_weights()
    try:
        weights = {name: tensor.half() for name, tensor in sorted(load_file(path).items())}
    except (OSError, SafetensorError) as error:
        raise FileError(path, "is missing or damaged") from error
    digest = hashlib.sha256(b"".join(tensor.numpy().tobytes() for tensor in weights.values())).hexdigest()
    if not digest.startswith(WEIGHTS_DIGEST):
        raise FileError(path, f"does not hold the weights of {HUB_NAME}")
    return {name: tensor.float() for name, tensor in weights.items()}
