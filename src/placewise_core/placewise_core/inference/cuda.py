"""Runs the network at half precision as one CUDA graph, transfers included."""

from collections.abc import Sequence

import numpy as np
import torch

from placewise_core.inference.heads import Head
from placewise_core.inference.network import Network

WARM_UP_PASSES = 3


class CudaRuntime:
    def __init__(self, heads: Sequence[Head], trunk: str, device: str) -> None:
        self._network = Network(heads, trunk).to(device, torch.float16)  # the graph reads its memory
        self._stream = torch.cuda.Stream(device)
        self._inputs = [blank.pin_memory() for blank in self._network.blank_inputs()]
        self._graph = torch.cuda.CUDAGraph()
        torch.cuda.synchronize(device)
        with torch.cuda.stream(self._stream):
            for _ in range(WARM_UP_PASSES):
                results = self._network(*(each.to(device) for each in self._inputs))
            self._outputs = [torch.empty(result.shape, pin_memory=True) for result in results]
            with torch.cuda.graph(self._graph, stream=self._stream):
                results = self._network(*(each.to(device, non_blocking=True) for each in self._inputs))
                for output, result in zip(self._outputs, results, strict=True):
                    output.copy_(result.float().contiguous(), non_blocking=True)

    def __call__(self, pictures: list[np.ndarray]) -> list[np.ndarray]:
        for pinned, picture in zip(self._inputs, pictures, strict=True):
            pinned.numpy()[0] = picture
        with torch.cuda.stream(self._stream):
            self._graph.replay()
        self._stream.synchronize()
        return [output.numpy()[0].copy() for output in self._outputs]
