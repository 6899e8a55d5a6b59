"""The training loop, for every network and normalization."""

import logging
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from wbn_place_categorizer.data.pictures import UNLABELLED
from wbn_place_categorizer.networks.room_network import Trainable
from wbn_place_categorizer.training.checkpoint import Checkpoint
from wbn_place_categorizer.training.ranks import Rank
from wbn_place_categorizer.training.recipe import Recipe
from wbn_place_categorizer.training.samples import Samples
from wbn_place_categorizer.wbn import collapse_penalty

log = logging.getLogger(__name__)

MOMENTUM = 0.9
WARM_UP = 0.1  # of the steps
COLLAPSE_WEIGHT = 0.3


@dataclass(frozen=True)
class Lessons:
    """A row for each view."""

    samples: Samples
    labels: np.ndarray
    sources: np.ndarray
    opinions: np.ndarray | None = None  # the teacher's logits


def fit(model: Trainable, lessons: Lessons, recipe: Recipe, rank: Rank, checkpoint_file: Path) -> None:
    """Every step is seeded by its number, so a resumed run ends as an unbroken one would."""
    model.to(rank.device).train()
    optimizer = _optimizer(model, recipe)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: rate_factor(recipe, step))
    checkpoint = Checkpoint(checkpoint_file, {"model": model, "optimizer": optimizer, "schedule": schedule})
    if (start := checkpoint.restore()) and rank.leads:
        log.warning("resuming at step %d of %d", start, recipe.steps)
    shared = nn.parallel.DistributedDataParallel(model) if rank.count > 1 else model
    steps = tqdm(
        range(start, recipe.steps),
        "training",
        recipe.steps,
        False,
        initial=start,
        disable=None if rank.leads else True,
    )
    batches = lessons.samples.batches(_draws(lessons, recipe, rank, start))

    for step, rows, inputs in zip(steps, _draws(lessons, recipe, rank, start), batches, strict=True):
        torch.manual_seed(hash((recipe.seed, step, rank.index)))
        labels, sources = (
            torch.tensor(part[rows], device=rank.device) for part in (lessons.labels, lessons.sources)
        )
        if recipe.noise:
            inputs = inputs + recipe.noise * inputs.std(dim=0) * torch.randn_like(inputs)
        class_logits, domain_logits = shared(inputs, sources)
        loss = objective(class_logits, labels, domain_logits, sources, recipe)
        if lessons.opinions is not None:
            loss = loss + _distillation(class_logits, labels, lessons.opinions[rows], recipe)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        if rank.leads:
            steps.set_postfix(loss=f"{loss.item():.3f}", refresh=False)
            checkpoint.save_if_due(step + 1)
    model.eval()


def objective(
    class_logits: Tensor, labels: Tensor, domain_logits: Tensor, sources: Tensor, recipe: Recipe
) -> Tensor:
    """Eq. 5 for WBN*. Unlabelled pictures have no class term; they only shape the statistics."""
    loss = functional.cross_entropy(class_logits, labels, reduction="none").mean()
    if recipe.normalization == "wbn-star":
        return loss + recipe.domain_loss * functional.cross_entropy(domain_logits, sources)
    if recipe.normalization == "wbn":
        return loss + COLLAPSE_WEIGHT * collapse_penalty(domain_logits.softmax(dim=1))
    return loss


def rate_factor(recipe: Recipe, step: int) -> float:
    done = step / recipe.steps
    if recipe.drop_after is not None:
        return 1.0 if done < recipe.drop_after else 0.1
    return min((step + 1) / (WARM_UP * recipe.steps), (1 + math.cos(math.pi * done)) / 2)


def _distillation(logits: Tensor, labels: Tensor, opinions: np.ndarray, recipe: Recipe) -> Tensor:
    """Hands a share of each label to the teacher, and draws the logits towards the teacher's."""
    theirs = torch.tensor(opinions, device=logits.device)
    is_taught = (labels != UNLABELLED) & (labels < theirs.shape[1])
    soft = -(theirs.softmax(dim=1) * logits.log_softmax(dim=1)[:, : theirs.shape[1]]).sum(dim=1)
    shift = soft - functional.cross_entropy(logits, labels, reduction="none")
    distance = (logits[:, : theirs.shape[1]] - theirs).var(dim=1, correction=0)
    return (is_taught * (recipe.teacher_share * shift + recipe.imitation * distance)).mean()


def _optimizer(model: Trainable, recipe: Recipe) -> torch.optim.Optimizer:
    new, others = (
        [p for name, p in model.named_parameters() if name.startswith(("classifier", "assign")) == is_new]
        for is_new in (True, False)
    )
    groups = [{"params": new, "lr": recipe.classifier_rate}, {"params": others, "lr": recipe.learning_rate}]
    if recipe.optimizer == "sgd":
        return torch.optim.SGD(groups, momentum=MOMENTUM, weight_decay=recipe.weight_decay, fused=True)
    return torch.optim.AdamW(groups, weight_decay=recipe.weight_decay, fused=True)


def _draws(lessons: Lessons, recipe: Recipe, rank: Rank, start: int) -> Iterator[list[int]]:
    """This rank's rows for each step. The ranks split one batch among them."""
    chance = np.ones(len(lessons.labels))
    if recipe.balance:
        # Within a class, small domains are drawn more often than their share.
        labels = np.unique(lessons.labels, return_inverse=True)[1]
        cells = labels * (lessons.sources.max() + 1) + lessons.sources
        chance = np.bincount(cells)[cells] ** -0.5
        chance /= np.bincount(labels, chance)[labels]
        chance[lessons.labels == UNLABELLED] *= labels.max()  # half of each batch
    edges = chance.cumsum() / chance.sum()
    for step in range(start, recipe.steps):
        points = np.random.default_rng([recipe.seed, step]).random(max(recipe.batch, 2 * rank.count))
        yield list(rank.share(edges[:-1].searchsorted(points).tolist()))
