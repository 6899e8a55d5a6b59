"""From labelled pictures to a calibrated room network."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path

import numpy as np
import torch
from scipy.special import expit, softmax

from placewise_core.errors import PlacewiseError
from placewise_core.inference.network import to_arrays
from wbn_place_categorizer.categorizer import ROOM_MODEL
from wbn_place_categorizer.data.pictures import UNKNOWN, UNLABELLED, RoomImages
from wbn_place_categorizer.networks.parts import Parts
from wbn_place_categorizer.networks.room_network import Design, RoomNetwork
from wbn_place_categorizer.scoring import Judgements, fit_temperature
from wbn_place_categorizer.training.cache import FeatureCache, cache_name, file_digest
from wbn_place_categorizer.training.loop import Lessons, fit
from wbn_place_categorizer.training.ranks import Rank
from wbn_place_categorizer.training.recipe import Recipe
from wbn_place_categorizer.training.samples import Encoded, Samples, Streamed
from wbn_place_categorizer.training.teacher import Teacher
from wbn_place_categorizer.training.views import WALL, View

WALLS = 250
JUDGED_AT_ONCE = 128


class Trainer:
    def __init__(
        self, folder: Path, rank: Rank, build: Callable[[Design, str], Parts] = Design.parts
    ) -> None:
        """The folder keeps features and checkpoints, and can serve many runs."""
        self._folder, self._rank, self._build = folder, rank, build
        self._digest, self._teacher = cache(file_digest), cache(Teacher)
        self._caches: dict[str, FeatureCache] = {}

    def train(self, data: RoomImages, recipe: Recipe) -> tuple[RoomNetwork, Judgements | None]:
        """The network, and how it judges the pictures that were held out of `data` for validation."""
        torch.manual_seed(recipe.seed)
        design = _design(data, recipe)
        network = RoomNetwork(design, self._build(design, recipe.weights)).to(self._rank.device)
        training, validation = data.split(recipe.validation_share, design.target)
        views = self._views(training, range(recipe.views))
        labels, sources = (np.tile(part, recipe.views) for part in (training.labels, training.sources))
        is_known = (labels != UNLABELLED) & (labels < len(data.classes))
        if design.has_unknown:
            walls = np.unique(np.linspace(0, len(training) - 1, WALLS, dtype=int))
            views += [replace(views[row], number=WALL) for row in walls]
            labels, sources = (
                np.append(labels, [len(data.classes)] * len(walls)),
                np.append(sources, sources[walls]),
            )
        known = np.flatnonzero(is_known)
        opinions = self._opinions(design, recipe.teacher, views, known) if recipe.teacher else None
        lessons = Lessons(self._samples(network, recipe, views), labels, sources, opinions)

        run = repr((recipe, design, [view.digest for view in views], labels.tolist(), sources.tolist()))
        checkpoint = self._folder / f"checkpoint-{hashlib.sha256(run.encode()).hexdigest()[:16]}"
        fit(network.trainable, lessons, recipe, self._rank, checkpoint)
        self._rank.wait_for_all()
        checkpoint.unlink(missing_ok=True)

        if network.familiarity:
            encoded = next(lessons.samples.batches([known.tolist()]))
            network.familiarity.remember(encoded, torch.tensor(labels[known], device=encoded.device))
        return network.eval(), self._calibrate(network, recipe, validation) if len(validation) else None

    def judge(
        self, network: RoomNetwork, recipe: Recipe, data: RoomImages, numbers: Sequence[int] = (0,)
    ) -> Judgements:
        """`numbers` are the views of each picture."""
        views = self._views(data, numbers)
        rows = (range(n, min(n + JUDGED_AT_ONCE, len(views))) for n in range(0, len(views), JUDGED_AT_ONCE))
        # DA-BN has statistics for each domain that it trained on; any other counts as its target.
        own = data.domains == network.design.domains and network.design.target
        known = data.sources if own else np.zeros(len(data), int)
        sources = torch.tensor(np.tile(known, len(numbers)), device=self._rank.device)
        batches = zip(
            self._samples(network, recipe, views).batches(rows), sources.split(JUDGED_AT_ONCE), strict=True
        )
        with torch.no_grad():
            outputs = [network.judge(batch, domains if own else None) for batch, domains in batches]
        logits, domain_logits, unknown = (
            torch.cat(part).cpu().numpy() for part in zip(*outputs, strict=True)
        )
        judged = replace(data, pictures=data.pictures * len(numbers))
        return Judgements(judged, logits, softmax(domain_logits, axis=1), expit(unknown))

    def _calibrate(self, network: RoomNetwork, recipe: Recipe, validation: RoomImages) -> Judgements:
        """On the robot's views too: another building is harder than more pictures of the same ones."""
        familiar = replace(
            validation, pictures=[p for p in validation.pictures if p.kind in validation.classes]
        )
        if len(familiar):
            judged = self.judge(network, recipe, familiar, range(recipe.views))
            network.temperature.fill_(fit_temperature(judged.logits, judged.data.labels))
            if network.familiarity:
                views = self._views(familiar, range(recipe.views))
                network.familiarity.set_limit(
                    next(self._samples(network, recipe, views).batches([range(len(views))]))
                )
        return self.judge(network, recipe, validation)

    def _views(self, data: RoomImages, numbers: Sequence[int]) -> list[View]:
        return [View(p.path, self._digest(p.path), number) for number in numbers for p in data.pictures]

    def _samples(self, network: RoomNetwork, recipe: Recipe, views: Sequence[View]) -> Samples:
        if recipe.is_from_scratch:
            return Streamed(views, network.encoder(), self._rank.device)
        name = cache_name(recipe.network, (p.cpu().numpy().tobytes() for p in network.frozen.parameters()))
        return Encoded(self._encode(name, network.encoder, views), self._rank.device)

    def _opinions(self, design: Design, name: str, views: Sequence[View], rows: np.ndarray) -> np.ndarray:
        teacher, opinions = self._teacher(name), np.zeros((len(views), len(design.classes)), np.float32)
        encoded = self._encode(cache_name(name), teacher.image_encoder, [views[row] for row in rows], False)
        opinions[rows] = teacher.logits(encoded.astype(np.float32), design.classes)
        return opinions

    def _encode(
        self, name: str, build: Callable[[], torch.nn.Module], views: Sequence[View], with_faults: bool = True
    ) -> np.ndarray:
        features = self._caches.setdefault(
            name, FeatureCache(self._folder / name, build, self._rank.device, with_faults)
        )
        features.fill(self._rank.share(views))
        self._rank.wait_for_all()
        return np.stack([features[view] for view in views])


def save_network(path: Path, network: RoomNetwork, recipe: Recipe) -> None:
    ROOM_MODEL.save(path, to_arrays(network), {"design": asdict(network.design), "recipe": asdict(recipe)})


def _design(data: RoomImages, recipe: Recipe) -> Design:
    if len(data.classes) < 2:
        raise PlacewiseError(f"training needs two classes or more; found {', '.join(data.classes) or 'none'}")
    if recipe.normalization in ("da-bn", "wbn-star") and len(data.domains) < 2:
        raise PlacewiseError(
            f"{recipe.normalization} needs two domains or more; wbn finds latent ones in one"
        )
    latent = [f"latent_{number}" for number in range(1, recipe.latent_domains + 1)]
    domains = {"plain": ["all"], "bn": ["all"], "wbn": latent}.get(recipe.normalization, data.domains)
    has_unknown = recipe.network == "default"
    if not has_unknown and any(picture.kind == UNKNOWN for picture in data.pictures):
        raise PlacewiseError(f"only the default network learns `{UNKNOWN}`; leave that class out")
    return Design(recipe.network, recipe.normalization, data.classes, domains, has_unknown)
