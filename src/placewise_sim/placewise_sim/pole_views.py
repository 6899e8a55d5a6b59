"""Pictures from random spots in many worlds, with masks of their poles, columns and door frames."""

import math
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import numpy as np
from tqdm import trange

from placewise_core.drafts import replacing
from placewise_core.images import encode_jpeg, encode_png
from placewise_sim.lockstep import Observation, simulation
from placewise_sim.sdf import Rig

SETTINGS = (
    *(("building", "day"), ("building", "night"), ("campus", "night")),
    *(("building", "winter"), ("building", "day"), ("campus", "winter")),
)
VIEWS_OF_A_WORLD = 18
HEADING_SPREAD = 0.5


def save_pole_views(folder: Path, first_seed: int, worlds: int) -> None:
    with replacing(folder / "images") as images, replacing(folder / "masks") as masks:
        images.mkdir()
        masks.mkdir()
        for name, seen in _views(first_seed, worlds):
            (images / f"{name}.jpg").write_bytes(encode_jpeg(seen.frame.image, 90))
            (masks / f"{name}.png").write_bytes(encode_png(255 * np.asarray(seen.pole_mask, np.uint8)))


def _views(first_seed: int, worlds: int) -> Iterator[tuple[str, Observation]]:
    random, settings = np.random.default_rng(first_seed), cycle(SETTINGS)
    for seed in trange(first_seed, first_seed + worlds, unit="world", disable=None):
        world, condition = next(settings)
        with simulation(world, seed, condition, Rig(25.0, scan_rate=0, sees_poles=True)) as running:
            for view in range(VIEWS_OF_A_WORLD):
                turn = random.choice([0, math.pi]) + random.normal(0, HEADING_SPREAD)
                running.carry_to(running.scenery.free_pose(random, turn))
                yield f"{world}_{seed}_{view:02}", running.advance()
