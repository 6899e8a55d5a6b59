"""The filter on sequences assembled from stills along VPC's real label tracks."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from placewise_core.frames import Frame
from placewise_core.inference.heads import PICTURE, Features
from wbn_place_categorizer.categorizer import Categorizer
from wbn_place_categorizer.data.pictures import Picture
from wbn_place_categorizer.data.vpc import LABELS, read_floors

RATE, EVERY = 5.0, 2  # every second frame of a track, at 5 Hz
# Frames for which a still is held, and whether a room's stills all come from one scene.
ASSEMBLIES = {
    "a new still each frame": (1, False),
    "each held 1 s": (5, False),
    "held, of one scene": (5, True),
}


def report(vpc: Path, categorizer: Categorizer, stills: Sequence[Picture], seen: Sequence[Features]) -> None:
    """Stretches between rooms are cut out, so every change of room is abrupt."""
    floors = [floor for path in sorted(vpc.glob(f"*/{LABELS}")) for floor in read_floors(path).values()]
    alone = []
    for features in seen:
        categorizer.reset()
        alone.append(categorizer.update(Frame("", 0, features[PICTURE]), features).name)
    for name, (held, one_scene) in ASSEMBLIES.items():
        random, errors, delays = np.random.default_rng(0), [], []
        for floor in floors * 5:
            categorizer.reset()
            for stretch in floor:
                if not (pool := [n for n, still in enumerate(stills) if still.kind == stretch.kind]):
                    continue
                scene = stills[random.choice(pool)].scene
                pool = [n for n in pool if stills[n].scene == scene or not one_scene]
                count, first = len(stretch.frames) // EVERY, len(errors)
                for n in np.repeat(random.choice(pool, count), held)[:count]:
                    filtered = categorizer.update(Frame("", len(errors) / RATE, seen[n][PICTURE]), seen[n])
                    errors.append((alone[n] != stretch.kind, filtered.name != stretch.kind))
                if not (wrong := np.array(errors[first:])).all(axis=0).any():
                    delays.append(np.diff(wrong.argmin(axis=0))[0] / RATE)
        single, steadied = np.mean(errors, axis=0)
        gain = f"errors fall from {single:.1%} to {steadied:.1%} ({1 - steadied / single:.0%} removed)"
        print(f"Filter, {name}: {gain}; mean delay at a doorway {np.mean(delays):.2f} s", flush=True)
