"""Scores each candidate trunk on the three tasks, on development data only.

./run python benchmarks/trunk_accuracy.py DATA
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional
from trunk_candidates import CANDIDATES

from placewise_core.decoding import read_image
from placewise_core.images import list_images, network_input
from placewise_core.inference.batches import Frozen, accelerated
from placewise_core.inference.devices import resolve_device
from placewise_core.inference.trunk import TrunkFeatures
from pole_nbv_planner.detection.detector import pick_poles
from pole_nbv_planner.detection.labels import read_labels
from pole_nbv_planner.detection.scoring import ScoredImage, average_precision
from pole_nbv_planner.detection.training import DetectorTraining, train_detector
from wbn_place_categorizer.data.folders import read_pictures
from wbn_place_categorizer.data.pictures import DEFAULT_CLASSES, RoomImages
from wbn_place_categorizer.networks.head import head
from wbn_place_categorizer.training.ranks import Rank
from wbn_place_categorizer.training.recipe import Recipe
from wbn_place_categorizer.training.trainer import Trainer

HOME_CLASSES = DEFAULT_CLASSES[:5]


def features(trunk: Frozen, path: Path) -> TrunkFeatures:
    return TrunkFeatures(*trunk([network_input(read_image(path))]))


def place_recall(trunk: Frozen, drives: list[Path], tolerance: int) -> float:
    """First half of a route: whitened patch grids, compared at shifts of up to a quarter of the width."""
    grids = []
    for drive in drives:
        paths = list_images(drive)
        local = torch.cat([features(trunk, path).local for path in paths[: len(paths) // 2]])
        grids.append((local - local.mean(dim=(2, 3), keepdim=True)).permute(0, 3, 2, 1))
    variances, axes = torch.linalg.eigh(grids[0].flatten(0, 2).T.cov())
    keyframes, queries = (functional.normalize(g @ (axes / variances.sqrt())[:, -128:], dim=3) for g in grids)
    columns = queries.shape[1]
    scores = []
    for shift in range(-(columns // 4), columns // 4 + 1):
        overlap = columns - abs(shift)
        left, right = queries.narrow(1, max(shift, 0), overlap), keyframes.narrow(1, max(-shift, 0), overlap)
        scores.append(left.flatten(1) @ right.flatten(1).T / overlap**0.5)
    best = torch.stack(scores).amax(dim=0).argmax(dim=1).cpu()
    return float(((best - torch.arange(len(best))).abs() <= tolerance).float().mean())


def room_accuracy(module: nn.Module, trunk: Frozen, rooms: Path, device: str) -> float:
    """Five home classes, trained on house_rooms and scene15, scored on miniplaces."""
    training, held_out = (
        RoomImages.of(read_pictures([rooms / name for name in names], HOME_CLASSES), HOME_CLASSES)
        for names in (("house_rooms", "scene15"), ("miniplaces",))
    )
    width = 2 * features(trunk, training.pictures[0].path).summary.shape[1]
    recipe = Recipe(views=1, steps=300)
    parts = replace(head(len(HOME_CLASSES) + 1, True, width), source=lambda: module)
    with tempfile.TemporaryDirectory() as scratch:
        trainer = Trainer(Path(scratch), Rank(device), lambda *_: parts)
        return trainer.judge(trainer.train(training, recipe)[0], recipe, held_out).accuracy()


def pole_precision(module: nn.Module, trunk: Frozen, camvid: Path, steps: int, device: str) -> float:
    """Trained on 0001TP and 0016E5, scored on 0006R0."""
    training = read_labels(camvid / "0001TP") + read_labels(camvid / "0016E5")
    network = train_detector(training, DetectorTraining(steps=steps), device, module).requires_grad_(False)
    scored = []
    for item in read_labels(camvid / "0006R0"):
        height, width = read_image(item.image).shape[:2]
        columns = network(features(trunk, item.image))[0][0].cpu().numpy()
        scored.append(ScoredImage(pick_poles(columns, width, height), item.poles, width, height))
    return average_precision(scored)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--pole-steps", type=int, default=1000)
    parser.add_argument("--only", type=int, help="the index of one candidate")
    options = parser.parse_args()
    data, device = options.data, resolve_device(options.device)
    print("| Trunk | Day to night | Summer to winter | Rooms | Poles |\n|---|---|---|---|---|")
    candidates = list(CANDIDATES.items())
    for name, build in candidates if options.only is None else [candidates[options.only]]:
        trunk = accelerated(module := build(), device)
        figures = [
            place_recall(trunk, [data / "gardens_point" / d for d in ("day_right", "night_right")], 2),
            place_recall(trunk, [data / "nordland" / d for d in ("summer", "winter")], 1),
            room_accuracy(module, trunk, data / "rooms", device),
            pole_precision(module, trunk, data / "camvid", options.pole_steps, device),
        ]
        print(f"| {name} | {' | '.join(f'{100 * figure:.1f}' for figure in figures)} |", flush=True)


if __name__ == "__main__":
    main()
