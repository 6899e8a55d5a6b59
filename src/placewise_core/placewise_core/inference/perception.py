"""One pass of the trunk and the chosen heads over a picture, on the fastest runtime at hand."""

from collections.abc import Callable, Sequence

import numpy as np

from placewise_core.frames import Frame
from placewise_core.images import coarse_picture, network_input
from placewise_core.inference.devices import resolve_device
from placewise_core.inference.heads import COARSE, LOCAL_FEATURES, PICTURE, Features, Head
from placewise_core.optics import Rectifier


class Perception:
    def __init__(
        self, heads: Sequence[Head] = (), device: str = "auto", threads: int = 0, full_precision: bool = False
    ) -> None:
        """`threads` (0 for all cores) and `full_precision` (no bfloat16) apply to the CPU."""
        self.heads = tuple(heads)
        self.device = resolve_device(device)
        self._names = [LOCAL_FEATURES, *(name for head in heads for name in head.outputs)]
        self._runtime: Callable[[np.ndarray], list[np.ndarray]]
        if self.device == "cpu":
            from placewise_core.inference.cpu import CpuRuntime

            self._runtime = CpuRuntime(heads, threads, full_precision)
        else:
            from placewise_core.inference.cuda import CudaRuntime

            self._runtime = CudaRuntime(heads, self.device)
        self(np.zeros((2, 2, 3), np.uint8))  # the first pass is slow

    def see(self, frame: Frame) -> Features:
        return self(frame.image, frame.rectifier)

    def __call__(self, image: np.ndarray, rectifier: Rectifier | None = None) -> Features:
        picture = network_input(image, rectifier)
        return dict(zip(self._names, self._runtime(picture), strict=True)) | {
            PICTURE: picture,
            COARSE: coarse_picture(picture),
        }
