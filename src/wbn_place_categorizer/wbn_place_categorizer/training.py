"""Trains the room head with domain labels: WBN* and the loss of Eq. 5."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import trange

from placewise_core.augment import degrade, random_views, warp
from placewise_core.images import network_input, read_image
from placewise_core.inference.batches import BatchTrunk
from placewise_core.inference.trunk import to_float_rgb
from wbn_place_categorizer.dataset import RoomImages
from wbn_place_categorizer.network import RoomNetwork, condense

TRUNK_BATCH = 64


@dataclass(frozen=True)
class RoomTraining:
    views: int = 2  # of each picture: itself, then random ones
    steps: int = 1500
    batch: int = 256
    learning_rate: float = 2e-3
    weight_decay: float = 0.05
    label_smoothing: float = 0.05
    domain_loss: float = 0.3  # lambda of Eq. 5
    seed: int = 0


def extract_views(paths: Sequence[Path], trunk: BatchTrunk, views: int, device: str) -> Tensor:
    """The head's input for each picture and view. The trunk is frozen, so it runs only here."""
    batches = []
    for start in trange(0, len(paths), TRUNK_BATCH, desc="reading", disable=None):
        decoded = np.stack([network_input(read_image(path)) for path in paths[start : start + TRUNK_BATCH]])
        images = to_float_rgb(torch.from_numpy(decoded).to(device))
        grids = []
        for view in range(views):
            seen = degrade(warp(images, random_views(images, (0.5, 1.0), 1.5, 0.15))) if view else images
            grids.append(condense(trunk(seen)).half())
        batches.append(torch.stack(grids, dim=1))
    return torch.cat(batches)


def fit_head(data: RoomImages, grids: Tensor, settings: RoomTraining) -> RoomNetwork:
    device = grids.device
    labels, sources = torch.tensor(data.labels, device=device), torch.tensor(data.sources, device=device)
    # Every class is drawn equally often; within one, small domains more often than their share.
    cells = labels * len(data.domains) + sources
    chance = cells.bincount()[cells] ** -0.5
    chance /= labels.bincount(chance)[labels]
    network = RoomNetwork(len(data.classes), len(data.domains), grids.shape[2] // 2).to(device)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=settings.weight_decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, settings.learning_rate, settings.steps)
    for _ in trange(settings.steps, desc="training", disable=None):
        chosen = torch.multinomial(chance, settings.batch, replacement=True)
        class_logits, domain_logits = network.logits(
            grids[chosen, torch.randint_like(chosen, grids.shape[1])].float()
        )
        loss = functional.cross_entropy(
            class_logits, labels[chosen], label_smoothing=settings.label_smoothing
        )
        loss = loss + settings.domain_loss * functional.cross_entropy(domain_logits, sources[chosen])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    return network.eval()


def train_rooms(data: RoomImages, trunk: BatchTrunk, settings: RoomTraining, device: str) -> RoomNetwork:
    torch.manual_seed(settings.seed)
    return fit_head(data, extract_views(data.paths, trunk, settings.views, device), settings)
