"""The shipped recipe on NYU homes that training has not seen."""

from argparse import Namespace
from dataclasses import replace

import numpy as np
import tracks
from scipy.special import expit
from scipy.stats import mannwhitneyu

from placewise_core.augment import grey, motion_blur, warp, with_noise
from placewise_core.decoding import read_image
from placewise_core.inference.devices import resolve_device
from placewise_core.inference.perception import Perception
from placewise_core.statistics import with_interval
from wbn_place_categorizer.categorizer import CLASS_LOGITS, UNKNOWN_LOGIT, Categorizer
from wbn_place_categorizer.data.folders import read_pictures
from wbn_place_categorizer.data.pictures import DEFAULT_CLASSES, UNKNOWN, Picture, RoomImages
from wbn_place_categorizer.scoring import Judgements
from wbn_place_categorizer.training.ranks import Rank
from wbn_place_categorizer.training.recipe import Recipe
from wbn_place_categorizer.training.trainer import Trainer, save_network

RECIPE = Recipe().taught_by("google/siglip-base-patch16-224")
HOME_CLASSES = DEFAULT_CLASSES[:5]
OTHER_SOURCES = ("house_rooms", "miniplaces", "scene15")
# NYU's kinds of place that are no variety of one of ours, as a home office or a dinette is.
UNFAMILIAR = ("basement", "bookstore", "excercise_room", "furniture_store", "home_storage", "laundry_room")
SEEDS, FOLDS = 3, 5
LOW_CAMERA = np.array([[0.8, 0, 0], [0, 0.75, 0.15], [0, 0.2, 1]])
ROLL = np.radians(12)
FAULTS = {
    "as taken": lambda image: image,
    "low": lambda image: warp(image, LOW_CAMERA),
    "tilted": lambda image: warp(image, np.array([[1, -np.tan(ROLL), 0], [np.tan(ROLL), 1, 0], [0, 0, 1.2]])),
    "blurred": lambda image: motion_blur(image, 0.03),
    "grey": grey,
    "dim and noisy": lambda image: with_noise(image // 4, 4, np.random.default_rng(0)),
}


def without_nyu(options: Namespace) -> None:
    rooms, trainer = options.data / "rooms", Trainer(options.cache, Rank(resolve_device(options.device)))
    training = RoomImages.of(
        read_pictures([rooms / s for s in OTHER_SOURCES], DEFAULT_CLASSES), DEFAULT_CLASSES
    )
    nyu = read_pictures([rooms / "nyu"])
    homes = replace(training, pictures=[p for p in nyu if p.kind in HOME_CLASSES], domains=["nyu"])
    networks = [trainer.train(training, replace(RECIPE, seed=seed))[0] for seed in range(SEEDS)]
    _print_scores("Without NYU", [trainer.judge(network, RECIPE, homes) for network in networks])
    held_out = replace(homes, pictures=_untouched_half(homes.pictures))
    _print_scores(
        "The same, untouched half", [trainer.judge(network, RECIPE, held_out) for network in networks]
    )

    save_network(options.scratch / "rooms", networks[0], RECIPE)
    categorizer = Categorizer(options.scratch / "rooms")
    perception = Perception([categorizer.head], options.device)
    for name, fault in FAULTS.items():
        seen = [perception(fault(read_image(picture.path))) for picture in homes.pictures]
        logits, unknown = (
            np.array([features[key] for features in seen]) for key in (CLASS_LOGITS, UNKNOWN_LOGIT)
        )
        judged = Judgements(homes, logits, np.zeros(0), expit(unknown))
        print(
            f"Seed 0, {name}: {100 * _among_five(judged).accuracy():.1f}, {(unknown > 0).mean():.1%} unknown"
        )
        if name == "as taken":
            familiar = judged.unfamiliarity
            tracks.report(options.data / "formats" / "vpc", categorizer, homes.pictures, seen)
    others = [picture for picture in nyu if picture.kind not in DEFAULT_CLASSES]
    for name, pictures in (("other", others), ("unlike", [p for p in others if p.kind in UNFAMILIAR])):
        data = replace(homes, pictures=[picture._replace(kind=UNKNOWN) for picture in pictures])
        _print_separation(
            f"{len(data)} pictures of {name} classes",
            trainer.judge(networks[0], RECIPE, data).unfamiliarity,
            familiar,
        )


def cross_validated(options: Namespace) -> None:
    """Every source trains, as for the shipped model, except for a fifth of NYU's scenes at a time."""
    trainer = Trainer(options.cache, Rank(resolve_device(options.device)))
    data = RoomImages.of(
        read_pictures([options.data / "rooms"], DEFAULT_CLASSES, UNFAMILIAR), DEFAULT_CLASSES
    )
    scenes = sorted({picture.scene for picture in data.pictures if picture.domain == "nyu"})
    parts = []
    for fold in range(FOLDS):
        held_out = [p for p in data.pictures if p.domain == "nyu" and p.scene in scenes[fold::FOLDS]]
        network = trainer.train(replace(data, pictures=_without(data.pictures, held_out)), RECIPE)[0]
        test = replace(data, pictures=[p for p in held_out if p.kind in (*HOME_CLASSES, UNKNOWN)])
        parts.append(trainer.judge(network, RECIPE, test))
    whole = Judgements(
        replace(data, pictures=[picture for part in parts for picture in part.data.pictures]),
        *(
            np.concatenate([getattr(p, name) for p in parts])
            for name in ("logits", "domain_weights", "unfamiliarity")
        ),
    )
    _print_scores("With other NYU scenes", [whole])
    _print_separation(
        "Unlike classes", whole.unfamiliarity[~whole.is_familiar], whole.unfamiliarity[whole.is_familiar]
    )


def _untouched_half(pictures: list[Picture]) -> list[Picture]:
    """Every second scene of each class. The others helped to choose the distillation loss."""
    scenes = [
        sorted({picture.scene for picture in pictures if picture.kind == kind}) for kind in HOME_CLASSES
    ]
    return [picture for picture in pictures if any(picture.scene in own[1::2] for own in scenes)]


def _without(pictures: list[Picture], others: list[Picture]) -> list[Picture]:
    left_out = set(others)
    return [picture for picture in pictures if picture not in left_out]


def _among_five(judged: Judgements) -> Judgements:
    return replace(judged, logits=np.where(np.isin(judged.data.classes, HOME_CLASSES), judged.logits, -1e4))


def _print_scores(title: str, runs: list[Judgements]) -> None:
    for name, judged in (("five classes", [_among_five(run) for run in runs]), ("twelve classes", runs)):
        accuracy = with_interval(np.array([100 * run.accuracy() for run in judged]))
        error = np.mean([run.calibration_error() for run in judged])
        print(f"{title}, choosing among {name}: {accuracy}, calibration error {error:.3f}", flush=True)


def _print_separation(title: str, unfamiliar: np.ndarray, familiar: np.ndarray) -> None:
    area = mannwhitneyu(unfamiliar, familiar).statistic / len(unfamiliar) / len(familiar)
    rates = f"{(unfamiliar > 0.5).mean():.1%} unknown, against {(familiar > 0.5).mean():.1%} of home classes"
    print(f"{title}: AUROC {100 * area:.1f}; {rates}", flush=True)
