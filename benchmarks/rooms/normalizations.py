"""BN, WBN and WBN* with each source left out in turn, on two frozen trunks."""

from argparse import Namespace
from dataclasses import replace

import numpy as np
import timm
from torch import nn
from unseen_homes import HOME_CLASSES

from placewise_core.inference.devices import resolve_device
from placewise_core.inference.trunk import Standardize
from placewise_core.statistics import interval, with_interval
from wbn_place_categorizer.data.folders import read_pictures
from wbn_place_categorizer.data.pictures import RoomImages
from wbn_place_categorizer.networks.head import head
from wbn_place_categorizer.networks.parts import Parts
from wbn_place_categorizer.networks.room_network import Design
from wbn_place_categorizer.training.ranks import Rank
from wbn_place_categorizer.training.recipe import Recipe
from wbn_place_categorizer.training.trainer import Trainer

RECIPE = Recipe(steps=300, latent_domains=3)
RATES = (5e-4, 3e-3)
SEEDS = 3


def on_resnet18(design: Design, _: str) -> Parts:
    resnet = timm.create_model("resnet18.a1_in1k", pretrained=True, num_classes=0)
    frozen = nn.Sequential(nn.Upsample((224, 224), mode="bilinear"), Standardize(), resnet)
    return replace(head(len(design.classes) + 1, True, features=512), source=nn.Identity, frozen=frozen)


def table(options: Namespace) -> None:
    data = RoomImages.of(read_pictures([options.data / "rooms"], HOME_CLASSES), HOME_CLASSES)
    print(f"| Trunk | Norm | {' | '.join(data.domains)} | Mean | Gain over BN |\n{'|---' * 8}|")
    for trunk, build in (("DINOv2-S", Design.parts), ("ResNet-18", on_resnet18)):
        trainer, means = Trainer(options.cache, Rank(resolve_device(options.device)), build), {}
        for norm in ("bn", "wbn", "wbn-star"):
            scores = np.array([_left_out(trainer, data, source, norm) for source in data.domains])
            means[norm] = scores.mean(axis=0)
            gains = means[norm] - means["bn"]
            verdict = "wins" if gains.mean() > interval(gains) else "does not win"
            gain = "" if norm == "bn" else f"{with_interval(gains)}: {verdict}"
            print(
                f"| {trunk} | {norm} | {' | '.join(map(with_interval, [*scores, means[norm]]))} | {gain} |",
                flush=True,
            )


def _left_out(trainer: Trainer, data: RoomImages, source: str, norm: str) -> list[float]:
    """The learning rate is chosen on the training sources' own validation pictures."""
    training = RoomImages.of([p for p in data.pictures if p.domain != source], data.classes)
    test = replace(data, pictures=[p for p in data.pictures if p.domain == source])
    recipes = [
        replace(RECIPE, normalization=norm, learning_rate=rate, classifier_rate=rate) for rate in RATES
    ]
    tried = [(recipe, *trainer.train(training, recipe)) for recipe in recipes]
    recipe, first, _ = max(tried, key=lambda run: run[2].accuracy())
    networks = [first, *(trainer.train(training, replace(recipe, seed=seed))[0] for seed in range(1, SEEDS))]
    return [100 * trainer.judge(network, recipe, test).accuracy() for network in networks]
