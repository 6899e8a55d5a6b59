"""Runs a frozen trunk over training batches on the fastest runtime at hand."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn

from placewise_core.inference.network import INPUT_SHAPE
from placewise_core.inference.trunk import TrunkFeatures, to_float_rgb

BatchTrunk = Callable[[Tensor], TrunkFeatures]


def accelerated(trunk: nn.Module, device: str) -> BatchTrunk:
    return (
        _on_cpu(trunk)
        if device == "cpu"
        else torch.autocast("cuda", torch.bfloat16)(trunk.to(device).forward)
    )


def _on_cpu(trunk: nn.Module) -> BatchTrunk:
    from placewise_core.inference.cpu import compile_graph, save_graph

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "trunk.xml"
        save_graph(trunk, to_float_rgb(torch.zeros(INPUT_SHAPE)).contiguous(), path)
        request = compile_graph(path, torch.get_num_threads(), full_precision=False)

    def run(images: Tensor) -> TrunkFeatures:
        results = [request.infer(image[None]).to_tuple() for image in images.contiguous().numpy()]
        return TrunkFeatures(
            *(torch.cat([*map(torch.from_numpy, parts)]) for parts in zip(*results, strict=True))
        )

    return run
