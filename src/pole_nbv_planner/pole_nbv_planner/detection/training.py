"""Trains either pole network."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import trange

from placewise_core.inference.batches import accelerated, mixed_precision
from placewise_core.inference.pretrained import load_pretrained
from placewise_core.inference.trunk import Trunk, TrunkFeatures, to_float_rgb
from pole_nbv_planner.detection.examples import FRAMING, Example, load_example, viewed
from pole_nbv_planner.detection.labels import LabelledImage
from pole_nbv_planner.detection.maps import PoleMaps, PoleNetwork, best_in_ranges, context_of
from pole_nbv_planner.detection.multi_encoder import MultiEncoder
from pole_nbv_planner.detection.network import STEM, ContextDetector
from pole_nbv_planner.detection.scoring import NEAR, TALL

WITHOUT_CONTEXT = 0.25  # the share of examples in which the stem has to manage alone
FAR_OUTSIDE = 100.0


@dataclass(frozen=True)
class DetectorTraining:
    width: float | None = None  # of the paper's network; None for the default one
    weights: str = f"timm/{STEM}"
    steps: int = 1500
    batch: int = 12
    learning_rate: float = 3e-3
    stem_rate: float = 1.5e-4
    weight_decay: float = 0.05
    seed: int = 0


def train_detector(
    labelled: Sequence[LabelledImage], settings: DetectorTraining, device: str, trunk: nn.Module | None = None
) -> PoleNetwork:
    torch.manual_seed(settings.seed)
    random, examples = np.random.default_rng(settings.seed), [load_example(item) for item in labelled]
    network: PoleNetwork
    if settings.width:
        contexts, network = torch.zeros(len(examples), 1, 1, 1), MultiEncoder(settings.width)
    else:
        contexts = _contexts(examples, trunk or Trunk(), device)
        network = ContextDetector(contexts.shape[1])
        load_pretrained(network.stem, settings.weights)
        network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    network.to(device)
    groups = [
        {"params": [p for name, p in network.named_parameters() if name.startswith("stem") == in_stem]}
        for in_stem in (True, False)
    ]
    optimizer = torch.optim.AdamW(groups, weight_decay=settings.weight_decay, fused=True)
    rates = [settings.stem_rate, settings.learning_rate]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rates, max(settings.steps, 20), pct_start=0.1)

    for _ in trange(settings.steps, desc="training", disable=None):
        chosen = random.integers(len(examples), size=settings.batch).tolist()
        views = [FRAMING.draw(random) for _ in chosen]
        batch = [viewed(examples[index], view, random) for index, view in zip(chosen, views, strict=True)]
        images, masks, poles = (tensor.to(device) for tensor in _as_tensors(batch))
        context = _warped(contexts[chosen].to(device).float(), views)
        with mixed_precision(device):
            maps = network.maps(to_float_rgb(images), context)
        maps = PoleMaps(*(part.float() for part in maps))
        loss = _column_loss(maps, poles) + _mask_loss(maps, masks / 255)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    return network.eval()


def _contexts(examples: Sequence[Example], trunk: nn.Module, device: str) -> Tensor:
    """The trunk sees each picture once; its features are then warped along with each view."""
    run, starts = accelerated(trunk, device), trange(0, len(examples), 32, desc="reading", disable=None)
    batches = (run([example.image for example in examples[start : start + 32]]) for start in starts)
    return torch.cat([context_of(TrunkFeatures(*batch)).half().cpu() for batch in batches])


def _warped(contexts: Tensor, views: Sequence[np.ndarray]) -> Tensor:
    affine = torch.from_numpy(np.stack(views)[:, :2]).to(contexts)
    grid = functional.affine_grid(affine, list(contexts.shape), align_corners=False)
    kept = torch.rand(len(contexts), 1, 1, 1, device=contexts.device) > WITHOUT_CONTEXT
    return functional.grid_sample(contexts, grid, align_corners=False) * kept


def _as_tensors(batch: Sequence[Example]) -> tuple[Tensor, Tensor, Tensor]:
    poles = np.full(
        (len(batch), 1 + max(len(example.poles) for example in batch), 3), FAR_OUTSIDE, np.float32
    )
    for rows, example in zip(poles, batch, strict=True):
        rows[: len(example.poles)] = example.poles
    images, masks = np.stack([e.image for e in batch]), np.stack([e.mask for e in batch])
    return torch.from_numpy(images), torch.from_numpy(masks), torch.from_numpy(poles)


def _column_loss(maps: PoleMaps, poles: Tensor) -> Tensor:
    columns = maps.presence.shape[1]
    x, height = poles[..., :1], poles[..., 2:] - poles[..., 1:2]
    shifts = x * columns - 0.5 - torch.arange(columns, device=x.device)  # batch x poles x columns
    tall = (height >= TALL) & (x >= 0) & (x <= 1)
    distance, nearest = shifts.abs().masked_fill(~tall, columns).min(dim=1)
    # Flat within half a column, so that a pole between two columns scores as high as any other.
    target = torch.exp(-2 * (distance - 0.5).clamp(min=0) ** 2)
    near_short = ((shifts.abs() < NEAR * columns / 2) & ~tall & (height > 0)).any(dim=1)
    on_pole = distance < 1.5
    counted = (on_pole | ~near_short).float()
    presence = functional.binary_cross_entropy_with_logits(maps.presence, target, counted, reduction="sum")
    shift = (maps.shift - shifts.gather(1, nearest[:, None])[:, 0]).abs()
    true_ends = poles[..., 1:].transpose(1, 2).gather(2, nearest[:, None].expand(-1, 2, -1))
    ends = (maps.ends - true_ends).abs().sum(dim=1)
    ranges = functional.binary_cross_entropy_with_logits(maps.ranges, best_in_ranges(target).round())
    return (presence + ((0.3 * shift + 2 * ends) * on_pole).sum()) / on_pole.sum().clamp(min=1) + 0.2 * ranges


def _mask_loss(maps: PoleMaps, mask: Tensor) -> Tensor:
    """A cell counts as full once a thin pole runs through it."""
    rows, columns = maps.mask.shape[1:]
    covered = functional.adaptive_avg_pool2d(mask, (rows, columns)) * max(0.75 * mask.shape[2] / columns, 1)
    return 15 * functional.binary_cross_entropy_with_logits(maps.mask, covered.clamp(max=1))
