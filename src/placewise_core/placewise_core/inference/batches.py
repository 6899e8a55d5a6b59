"""Runs a frozen network over training batches on the fastest runtime at hand."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from placewise_core.inference.network import INPUT_SHAPE
from placewise_core.inference.precision import BF16, has_bfloat16
from placewise_core.inference.trunk import to_float_rgb

# From pictures of the networks' input size to the module's outputs, each with a row for every picture.
Frozen = Callable[[Sequence[np.ndarray]], tuple[Tensor, ...]]


class _OnPictures(nn.Module):
    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, pictures: Tensor) -> tuple[Tensor, ...]:
        outputs = self.module(to_float_rgb(pictures))
        return (outputs,) if isinstance(outputs, Tensor) else tuple(outputs)


def mixed_precision(device: str) -> torch.autocast:
    """In bfloat16 where the hardware has it."""
    is_native = torch.cuda.is_bf16_supported(False) if device != "cpu" else has_bfloat16()
    return torch.autocast(torch.device(device).type, torch.bfloat16, enabled=is_native)


def accelerated(module: nn.Module, device: str) -> Frozen:
    """`module` takes RGB between 0 and 1."""
    network = _OnPictures(module).to(device).eval()
    if device == "cpu":
        return _on_cpu(network)

    @torch.no_grad()
    @mixed_precision(device)
    def run(pictures: Sequence[np.ndarray]) -> tuple[Tensor, ...]:
        return tuple(output.float() for output in network(torch.from_numpy(np.stack(pictures)).to(device)))

    return run


def _on_cpu(network: nn.Module) -> Frozen:
    from placewise_core.inference.cpu import compile_graph, openvino, save_graph

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "network.xml"
        save_graph(network, [torch.zeros(INPUT_SHAPE, dtype=torch.uint8)], path)
        threads = torch.get_num_threads()
        queue = openvino.AsyncInferQueue(compile_graph(path, threads, BF16, streams=threads))
    queue.set_callback(lambda request, results: results.extend(request.results.values()))

    def run(pictures: Sequence[np.ndarray]) -> tuple[Tensor, ...]:
        results: list[list[np.ndarray]] = [[] for _ in pictures]
        for picture, result in zip(pictures, results, strict=True):
            queue.start_async(picture[None], result)
        queue.wait_all()
        return tuple(torch.from_numpy(np.concatenate(parts)) for parts in zip(*results, strict=True))

    return run
