"""Random views and camera faults for training, batched on any device."""

import math

import torch
from torch import Tensor
from torch.nn import functional


def uniform(like: Tensor, low: float, high: float, *shape: int) -> Tensor:
    """Random numbers for each sample of a batch."""
    return torch.empty(len(like), *shape, device=like.device).uniform_(low, high)


def random_views(images: Tensor, sides: tuple[float, float], stretch: float, roll: float) -> Tensor:
    """Affine maps from a view to its image, in the coordinates of `affine_grid`.

    A view's side is a fraction of the image's within `sides`; its aspect changes by up to the factor
    `stretch` and it is rolled by up to `roll` radians. Half of the views are mirrored.
    """
    side = uniform(images, *sides)
    aspect = (uniform(images, -0.5, 0.5) * math.log(stretch)).exp()
    size = torch.stack([side * aspect, side / aspect], dim=1).clamp(max=sides[1])
    centre = uniform(images, -1, 1, 2) * (1 - size).abs()
    size[:, 0] *= uniform(images, -1, 1).sign()
    angle = uniform(images, -roll, roll)
    turn = torch.stack([angle.cos(), -angle.sin(), angle.sin(), angle.cos()], dim=1).view(-1, 2, 2)
    return torch.cat([turn * size[:, None], centre[:, :, None]], dim=2)


def warp(images: Tensor, views: Tensor, padding: str = "reflection") -> Tensor:
    grid = functional.affine_grid(views, list(images.shape), align_corners=False)
    return functional.grid_sample(images, grid, padding_mode=padding, align_corners=False)


def degrade(images: Tensor) -> Tensor:
    """Change exposure and colour, and turn some pictures grey, blurred or noisy. Values are 0 to 1."""

    def between(low: float, high: float, channels: int = 1) -> Tensor:
        return uniform(images, low, high, channels, 1, 1)

    def sometimes(chance: float) -> Tensor:
        return (between(0, 1) < chance).float()

    images = images.clamp(min=1e-4) ** between(-0.6, 0.5).exp() * between(0.6, 1.3) * between(0.85, 1.15, 3)
    grey = images.mean(dim=1, keepdim=True)
    images = grey + (images - grey) * between(0.6, 1.3) * (1 - sometimes(0.2))
    blurred = functional.interpolate(functional.avg_pool2d(images, 4), images.shape[2:], mode="bilinear")
    images = torch.lerp(images, blurred, sometimes(0.25) * between(0.3, 1))
    return (images + torch.randn_like(grey) * sometimes(0.3) * between(0, 0.07)).clamp(0, 1)
