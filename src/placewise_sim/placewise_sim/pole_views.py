"""Pictures from random spots in many worlds, with masks of their poles, columns and door frames."""

import math
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np
from tqdm import trange

from placewise_core.images import encode_jpeg
from placewise_sim.lockstep import simulation
from placewise_sim.sdf import Rig

SETTINGS = (
    *(("building", "day"), ("building", "night"), ("campus", "night")),
    *(("building", "winter"), ("building", "day"), ("campus", "winter")),
)
VIEWS_OF_A_WORLD = 18
HEADING_SPREAD = 0.5


def save_pole_views(folder: Path, first_seed: int, worlds: int) -> None:
    random, settings = np.random.default_rng(first_seed), cycle(SETTINGS)
    for part in ("images", "masks"):
        (folder / part).mkdir(parents=True)
    for seed in trange(first_seed, first_seed + worlds, unit="world", disable=None):
        world, condition = next(settings)
        with simulation(world, seed, condition, Rig(25.0, scan_rate=0, sees_poles=True)) as running:
            for view in range(VIEWS_OF_A_WORLD):
                turn = random.choice([0, math.pi]) + random.normal(0, HEADING_SPREAD)
                running.carry_to(running.scenery.free_pose(random, turn))
                seen, name = running.advance(), f"{world}_{seed}_{view:02}"
                (folder / "images" / f"{name}.jpg").write_bytes(encode_jpeg(seen.frame.image, 90))
                cv2.imwrite(str(folder / "masks" / f"{name}.png"), 255 * np.asarray(seen.pole_mask, np.uint8))
