"""One pass of the trunk and the chosen heads over a picture, on the fastest runtime at hand."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from placewise_core.frames import Frame
from placewise_core.images import coarse_picture, network_input, resized
from placewise_core.inference.devices import instead_of_gpu, resolve_device
from placewise_core.inference.heads import COARSE, LOCAL_FEATURES, PICTURE, Features, Head
from placewise_core.inference.identity import (
    EDGE_HEIGHT,
    EDGE_WIDTH,
    INPUT_HEIGHT,
    INPUT_WIDTH,
    input_sizes,
    trunk_of,
)
from placewise_core.inference.precision import choose_precision
from placewise_core.optics import Rectifier
from placewise_core.threads import ahead


class Perception:
    def __init__(
        self,
        heads: Sequence[Head] = (),
        device: str = "auto",
        threads: int = 0,
        precision: str | None = None,
        preset: str | None = None,
    ) -> None:
        """`threads` (0 for all cores) and `precision` (the fastest) apply to the CPU."""
        self.heads = tuple(heads)
        self.device = resolve_device(device)
        self._names = [LOCAL_FEATURES, *(name for head in heads for name in head.outputs)]
        self._sizes = input_sizes(trunk_of(preset), bool(heads))
        is_small = preset == "fast" and not heads
        self._size = (EDGE_WIDTH, EDGE_HEIGHT) if is_small else (INPUT_WIDTH, INPUT_HEIGHT)
        self._runtime: Callable[[list[np.ndarray]], list[np.ndarray]]
        if self.device != "cpu":
            from placewise_core.inference.cuda import CudaRuntime

            try:
                self._runtime = CudaRuntime(heads, trunk_of(preset), self.device)
            except RuntimeError as error:  # such as too little free memory
                self.device = instead_of_gpu(device, error)
        if self.device == "cpu":
            from placewise_core.inference.cpu import CpuRuntime

            self._runtime = CpuRuntime(heads, trunk_of(preset), threads, choose_precision(precision))
        self(np.zeros((2, 2, 3), np.uint8))  # the first pass is slow

    def watch(self, frames: Iterable[Frame]) -> Iterator[tuple[Frame, Features]]:
        """Decoding, inference and the caller's own work overlap."""
        # NumPy's work on a frame is too small to share, and its idle threads would spin against the trunk's.
        with threadpool_limits(1, "blas"):
            yield from ahead((frame, self.see(frame)) for frame in ahead(frames))

    def see(self, frame: Frame) -> Features:
        return self(frame.image, frame.rectifier)

    def __call__(self, image: np.ndarray, rectifier: Rectifier | None = None) -> Features:
        picture = network_input(image, rectifier, self._size)
        return dict(zip(self._names, self._runtime(resized(picture, self._sizes)), strict=True)) | {
            PICTURE: picture,
            COARSE: coarse_picture(picture),
        }
