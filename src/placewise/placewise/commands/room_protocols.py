"""`placewise rooms protocol`."""

import tempfile
from argparse import Namespace
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from placewise.commands.output import given, print_columns
from placewise.commands.room_training import RECIPE_OPTIONS
from placewise_core.errors import FileError, PlacewiseError
from placewise_core.statistics import with_interval
from wbn_place_categorizer.data.pictures import RoomImages
from wbn_place_categorizer.protocols.catalogue import AVERAGE, PROTOCOLS, Protocol
from wbn_place_categorizer.protocols.experiment import Experiment
from wbn_place_categorizer.training.ranks import joined
from wbn_place_categorizer.training.recipe import RECIPES, Recipe
from wbn_place_categorizer.training.trainer import Trainer

Scores = dict[str, np.ndarray]  # for each experiment's name, the accuracy with each seed


def run(options: Namespace) -> None:
    protocol = PROTOCOLS[options.protocol]
    usual = ("default",) if options.preset in ("default", "fast") else protocol.networks
    networks = (options.network,) if options.network else usual
    if options.weights and len(networks) > 1:
        raise PlacewiseError(f"--weights fit one network: add --network with one of {', '.join(networks)}")
    if not (experiments := list(protocol.experiments(options.root))):
        raise FileError(options.root, f"lacks the data for every experiment of {options.protocol}")
    with joined(options.device) as rank, tempfile.TemporaryDirectory() as scratch:
        if rank.count > 1 and not options.cache:
            raise PlacewiseError("under torchrun, give --cache a folder that every rank can reach")
        trainer = Trainer(options.cache or Path(scratch), rank)
        for network in networks:
            changes = {
                "validation_share": 0.0,
                **protocol.changes.get(network, {}),
                **given(options, *RECIPE_OPTIONS),
            }
            recipe = replace(RECIPES[network], **changes)
            possible = [
                n for n in protocol.normalizations if n != "plain" or not network.startswith("resnet")
            ]
            scores = {
                name: _score(trainer, replace(recipe, normalization=name), experiments, options.seeds)
                for name in options.normalization or possible
            }
            if rank.leads:
                _print(protocol, network, scores)
        if rank.leads and protocol.remark:
            print(protocol.remark)


def _score(trainer: Trainer, recipe: Recipe, experiments: list[Experiment], seeds: int) -> Scores:
    runs = defaultdict(list)
    for experiment in tqdm(
        experiments, f"{recipe.network} {recipe.normalization}", disable=None, leave=False
    ):
        classes = RoomImages.of(experiment.training + experiment.test).classes
        training, test = (
            replace(RoomImages.of(p), classes=classes) for p in (experiment.training, experiment.test)
        )
        networks = (trainer.train(training, replace(recipe, seed=seed))[0] for seed in range(seeds))
        runs[experiment.name].append([100 * trainer.judge(n, recipe, test).accuracy() for n in networks])
    scores = {name: np.mean(accuracies, axis=0) for name, accuracies in runs.items()}
    return scores | {AVERAGE: np.mean(list(scores.values()), axis=0)}


def _print(protocol: Protocol, network: str, scores: dict[str, Scores]) -> None:
    # A network that the paper lacks stands beside the paper's better one.
    cited = network if network in protocol.networks else protocol.networks[-1]
    names = list(next(iter(scores.values())))
    columns = [[network, *names]]
    for normalization, own in scores.items():
        columns.append([normalization, *(with_interval(own[name]) for name in names)])
        if published := protocol.published(cited, normalization):
            if not set(published) <= set(names):
                published.pop(AVERAGE, None)  # it is over other experiments than ours
            title = "paper" if cited == network else f"paper's {cited}"
            columns.append([title, *(str(published.get(name, "-")) for name in names)])
    print_columns(list(zip(*columns, strict=True)))
    for normalization in scores if "bn" in scores else ():
        if normalization not in ("plain", "bn"):
            wins = sum(scores[normalization][name].mean() > scores["bn"][name].mean() for name in names[:-1])
            print(f"{normalization} beats bn in {wins} of {len(names) - 1}")
