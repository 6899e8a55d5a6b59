"""`placewise rooms train`."""

import shutil
from argparse import Namespace
from dataclasses import replace

from placewise.commands.output import given
from placewise.commands.room_scores import report
from placewise_core.errors import PlacewiseError
from wbn_place_categorizer.data.folders import read_pictures, read_target
from wbn_place_categorizer.data.pictures import UNKNOWN, RoomImages, class_names
from wbn_place_categorizer.training.ranks import joined
from wbn_place_categorizer.training.recipe import RECIPES, Recipe
from wbn_place_categorizer.training.trainer import Trainer, save_network

RECIPE_OPTIONS = ("steps", "weights", "batch", "views", "latent_domains")


def train(options: Namespace) -> None:
    output, plot = options.output, options.plot
    data = _read(options)
    recipe = _recipe(options, data)
    work = options.cache or output.with_name(f".{output.name}.training")
    with joined(options.device) as rank:
        network, validation = Trainer(work, rank).train(data, recipe)
        rank.wait_for_all()
        if not rank.leads:
            return
    save_network(output, network, recipe)
    if not options.cache:
        shutil.rmtree(work, ignore_errors=True)
    print(f"{output}: {recipe.network} network with {recipe.normalization}, from {len(data)} pictures")
    if validation is None:
        print("no class has ten scenes in a domain, so nothing was held out and the model is not calibrated")
        return
    print(f"validation, on {len(validation.data)} of them that training did not see (drawn in {plot}):")
    report(validation, network.design.domains, plot)


def _read(options: Namespace) -> RoomImages:
    classes = class_names(options.classes)
    data = RoomImages.of(read_pictures(options.folders, classes, class_names(options.unknown) or ()), classes)
    if missing := set(classes or ()) - {*data.classes, UNKNOWN}:
        raise PlacewiseError(f"--classes: no domain has pictures of {', '.join(sorted(missing))}")
    if options.target:
        return RoomImages.of(data.pictures + read_target(options.target, data.classes), data.classes)
    return data


def _recipe(options: Namespace, data: RoomImages) -> Recipe:
    recipe = RECIPES[options.network or ("resnet10" if options.preset == "paper" else "default")]
    if options.teacher:
        recipe = recipe.taught_by(options.teacher)
    if options.target:
        recipe = replace(recipe, normalization="da-bn")
    elif options.normalization == "da-bn":
        raise PlacewiseError("da-bn needs pictures of the place to adapt to: --target FOLDER")
    elif len(data.domains) == 1:
        recipe = replace(recipe, normalization="wbn")
    return replace(recipe, **given(options, *RECIPE_OPTIONS, "normalization", "seed"))
