"""Finds the trunk's pretrained weights and checks that they are the right ones."""

import hashlib
import os
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from placewise_core.errors import FileError, PlacewiseError
from placewise_core.inference.identity import HUB_NAME, HUB_REVISION, WEIGHTS_DIGEST

FOLDER_VARIABLE = "PLACEWISE_TRUNK_FOLDER"
WEIGHTS_FILE = "model.safetensors"


def locate_weights() -> Path:
    if folder := os.environ.get(FOLDER_VARIABLE):
        return Path(folder) / WEIGHTS_FILE
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(HUB_NAME, WEIGHTS_FILE, revision=HUB_REVISION))
    except OSError as error:
        raise PlacewiseError(
            f"{HUB_NAME}: not cached and cannot be downloaded; set {FOLDER_VARIABLE} to a copy of it"
        ) from error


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
