"""Times each candidate trunk on one core, on the CPU runtime.

./run python benchmarks/trunk_speed.py
"""

import tempfile
from functools import partial
from pathlib import Path

import torch
from trunk_candidates import CANDIDATES

from placewise.bench.timing import median_ms, yardstick_ms
from placewise_core.inference.cpu import compile_graph, save_graph
from placewise_core.inference.identity import INPUT_HEIGHT, INPUT_WIDTH
from placewise_core.inference.precision import BF16


def main() -> None:
    yardstick = yardstick_ms(threads=1)
    print(f"B = {yardstick:.0f} ms\n\n| Trunk | ms | Fraction of B |\n|---|---|---|")
    image = torch.rand(1, 3, INPUT_HEIGHT, INPUT_WIDTH)
    for name, build in CANDIDATES.items():
        with tempfile.TemporaryDirectory() as folder:
            save_graph(build(), [image], Path(folder) / "trunk.xml")
            request = compile_graph(Path(folder) / "trunk.xml", 1, BF16).create_infer_request()
            elapsed = median_ms(partial(request.infer, image.numpy()))
        print(f"| {name} | {elapsed:.1f} | 1/{yardstick / elapsed:.1f} |", flush=True)


if __name__ == "__main__":
    main()
