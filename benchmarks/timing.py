"""The clock and the yardstick that the speed benchmarks share."""

import statistics
import time
from collections.abc import Callable

import torch
from transformers import Dinov2Config, Dinov2Model

from placewise_core.inference.weights import locate_weights


def median_ms(action: Callable[[], object], repeats: int = 30) -> float:
    times = []
    for _ in range(repeats + 3):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times[3:])


def yardstick_ms(threads: int, device: str = "cpu") -> float:
    """B: one plain torch fp32 pass of DINOv2-S at 322x238."""
    torch.set_num_threads(threads)
    config = Dinov2Config(hidden_size=384, num_attention_heads=6, image_size=518)
    model = Dinov2Model.from_pretrained(locate_weights().parent, config=config, dtype=torch.float32).to(
        device
    )
    image = torch.randn(1, 3, 238, 322)
    with torch.inference_mode():
        return median_ms(lambda: model(image.to(device)).last_hidden_state.cpu(), repeats=15)
