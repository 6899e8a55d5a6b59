"""Runs the network at half precision as one CUDA graph, transfers included."""

from collections.abc import Sequence

import numpy as np
import torch

from placewise_core.inference.heads import Head
from placewise_core.inference.network import INPUT_SHAPE, Network

WARM_UP_PASSES = 3


class CudaRuntime:
    def __init__(self, heads: Sequence[Head], device: str) -> None:
        self._network = Network(heads).to(device, torch.float16)  # the graph reads its memory
        self._stream = torch.cuda.Stream(device)
        self._input = torch.zeros(INPUT_SHAPE, dtype=torch.uint8, pin_memory=True)
        self._graph = torch.cuda.CUDAGraph()
        torch.cuda.synchronize(device)
        with torch.cuda.stream(self._stream):
            for _ in range(WARM_UP_PASSES):
                results = self._network(self._input.to(device))
            self._outputs = [torch.empty(result.shape, pin_memory=True) for result in results]
            with torch.cuda.graph(self._graph, stream=self._stream):
                results = self._network(self._input.to(device, non_blocking=True))
                for output, result in zip(self._outputs, results, strict=True):
                    output.copy_(result.float().contiguous(), non_blocking=True)

    def __call__(self, image: np.ndarray) -> list[np.ndarray]:
        self._input.numpy()[0] = image
        with torch.cuda.stream(self._stream):
            self._graph.replay()
        self._stream.synchronize()
        return [output.numpy()[0].copy() for output in self._outputs]
