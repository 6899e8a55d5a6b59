"""Trains the pole head on the frozen trunk."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import trange

from placewise_core.augment import degrade, random_views, warp
from placewise_core.images import network_input, read_image
from placewise_core.inference.batches import BatchTrunk
from placewise_core.inference.identity import INPUT_HEIGHT, INPUT_WIDTH
from placewise_core.inference.trunk import to_float_rgb
from pole_nbv_planner.detection.labels import LabelledImage
from pole_nbv_planner.detection.network import PoleMaps, PoleNetwork
from pole_nbv_planner.detection.scoring import NEAR, TALL


@dataclass(frozen=True)
class DetectorTraining:
    steps: int = 3000
    batch: int = 16
    learning_rate: float = 4e-3
    weight_decay: float = 0.05
    seed: int = 0


def train_detector(
    labelled: Sequence[LabelledImage], trunk: BatchTrunk, settings: DetectorTraining, device: str
) -> PoleNetwork:
    torch.manual_seed(settings.seed)
    images, masks, poles = (tensor.to(device) for tensor in _as_tensors(labelled))
    probe = trunk(to_float_rgb(images[:1]))
    network = PoleNetwork(probe.local.shape[1], probe.scene.shape[1])
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=settings.weight_decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, settings.learning_rate, settings.steps)
    for _ in trange(settings.steps, desc="training", disable=None):
        chosen = torch.randint(len(images), (settings.batch,), device=device)
        views = random_views(chosen, sides=(0.55, 1.15), stretch=1.6, roll=0.05)
        pictures = degrade(warp(to_float_rgb(images[chosen]), views, "zeros"))
        with torch.autocast("cuda", torch.bfloat16, enabled=images.is_cuda):
            maps = network.maps(trunk(pictures))
        maps = PoleMaps(*(part.float() for part in maps))
        mask = warp(masks[chosen, None].float(), views, "zeros")
        loss = _column_loss(maps, poles_in_views(poles[chosen], views)) + _mask_loss(maps, mask)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    return network.eval()


def _as_tensors(labelled: Sequence[LabelledImage]) -> tuple[Tensor, Tensor, Tensor]:
    """Images, masks, and poles from -1 to 1, padded with poles far outside the picture."""
    images, masks = [], []
    poles = np.full((len(labelled), max(1, *(len(item.poles) for item in labelled)), 3), 100, np.float32)
    for index, item in enumerate(labelled):
        image = read_image(item.image)
        fractions = item.poles / [image.shape[1], image.shape[0], image.shape[0]]
        poles[index, : len(fractions)] = 2 * fractions - 1
        mask = network_input(read_image(item.mask)) if item.mask else _drawn_mask(fractions)
        images.append(network_input(image))
        masks.append(mask.max(axis=2) > mask.max() / 3)
    return torch.from_numpy(np.stack(images)), torch.from_numpy(np.stack(masks)), torch.from_numpy(poles)


def _drawn_mask(fractions: np.ndarray) -> np.ndarray:
    mask = np.zeros((INPUT_HEIGHT, INPUT_WIDTH, 3), np.uint8)
    for x, top, bottom in (fractions * [INPUT_WIDTH, INPUT_HEIGHT, INPUT_HEIGHT]).astype(int).tolist():
        cv2.line(mask, (x, top), (x, bottom), (255, 255, 255), 3)
    return mask


def poles_in_views(poles: Tensor, views: Tensor) -> Tensor:
    """Poles as fractions of each view, their ends cut at its edges."""
    x, top, bottom = poles.unbind(dim=2)
    ends = torch.stack([torch.stack([x, top], dim=2), torch.stack([x, bottom], dim=2)], dim=2)
    inverse = torch.linalg.inv_ex(views[:, :, :2]).inverse
    ends = (torch.einsum("bij,bpej->bpei", inverse, ends - views[:, None, None, :, 2]) + 1) / 2
    return torch.cat([ends[..., 0].mean(dim=2, keepdim=True), ends[..., 1].clamp(0, 1)], dim=2)


def _column_loss(maps: PoleMaps, poles: Tensor) -> Tensor:
    columns = maps.presence.shape[1]
    x, height = poles[..., :1], poles[..., 2:] - poles[..., 1:2]
    shifts = x * columns - 0.5 - torch.arange(columns, device=x.device)  # batch x poles x columns
    tall = (height >= TALL) & (x >= 0) & (x <= 1)
    distance, nearest = shifts.abs().masked_fill(~tall, columns).min(dim=1)
    # Flat within half a column, so that a pole between two columns scores as high as any other.
    target = torch.exp(-2 * (distance - 0.5).clamp(min=0) ** 2)
    near_short = ((shifts.abs() < NEAR * columns / 2) & ~tall & (height > TALL / 2)).any(dim=1)
    on_pole = distance < 1.5
    counted = (on_pole | ~near_short).float()
    presence = functional.binary_cross_entropy_with_logits(maps.presence, target, counted, reduction="sum")
    shift = (maps.shift - shifts.gather(1, nearest[:, None])[:, 0]).abs()
    true_ends = poles[..., 1:].transpose(1, 2).gather(2, nearest[:, None].expand(-1, 2, -1))
    ends = (maps.end_positions() - true_ends).abs().sum(dim=1)
    return (presence + ((0.3 * shift + 2 * ends) * on_pole).sum()) / on_pole.sum().clamp(min=1)


def _mask_loss(maps: PoleMaps, mask: Tensor) -> Tensor:
    covered = functional.adaptive_avg_pool2d(mask, (maps.mask.shape[1], maps.mask.shape[2]))[:, 0]
    return 10 * functional.binary_cross_entropy_with_logits(maps.mask, (3 * covered).clamp(max=1))
