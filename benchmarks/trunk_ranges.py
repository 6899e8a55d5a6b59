"""Measures the ranges by which the trunk is quantized, and writes the file that ships.

./run python benchmarks/trunk_ranges.py DATA
"""

import argparse
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch

from placewise_core.augment import degrade
from placewise_core.decoding import read_image
from placewise_core.images import network_input
from placewise_core.inference.quantization import RANGES_FILE, SHIPPED_RANGES, linear_layers
from placewise_core.inference.trunk import Trunk, to_float_rgb
from placewise_sim import SAMPLE

# No picture of a test set is among them.
SOURCES = {"rooms/miniplaces/*/*": 200, "rooms/house_rooms/*/*": 100, "camvid/0006R0/images/*": 30}
SIMULATED = 30


def varied(image: np.ndarray, random: np.random.Generator) -> np.ndarray:
    if random.random() < 0.15:
        width = random.integers(56, 150)
        image = cv2.resize(image, (width, width * 3 // 4), interpolation=cv2.INTER_AREA)
    picture = network_input(image)
    return degrade(picture, random, 0.03) if random.random() < 0.5 else picture


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data, random, trunk = parser.parse_args().data, np.random.default_rng(0), Trunk()
    groups = [(data.glob(pattern), count) for pattern, count in SOURCES.items()]
    groups.append((SAMPLE.glob("*/*.jpg"), SIMULATED))
    paths = [path for found, count in groups for path in random.choice(sorted(found), count, replace=False)]
    ranges = {
        name: np.zeros((2, layer.in_features), np.float16) for name, layer in linear_layers(trunk).items()
    }

    def widen(name: str, _: object, inputs: tuple[torch.Tensor]) -> None:
        values = np.vstack([ranges[name], inputs[0][0].numpy()])
        ranges[name][:] = values.min(axis=0), values.max(axis=0)

    for name, layer in linear_layers(trunk).items():
        layer.register_forward_pre_hook(partial(widen, name))
    for path in paths:
        trunk(to_float_rgb(torch.from_numpy(varied(read_image(path), random))[None]))
    RANGES_FILE.save(SHIPPED_RANGES, ranges, {"pictures": len(paths)})


if __name__ == "__main__":
    main()
