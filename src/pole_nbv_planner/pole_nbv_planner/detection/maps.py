"""What both pole networks compute."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from placewise_core.inference.trunk import TrunkFeatures
from pole_nbv_planner.landmarks import RANGES


class PoleMaps(NamedTuple):
    presence: Tensor  # batch x columns: the logit that the centre of a tall pole lies here
    shift: Tensor  # batch x columns: that centre, in columns right of the column's middle
    ends: Tensor  # batch x 2 x columns: its top and its bottom, as fractions of the height
    mask: Tensor  # batch x rows x any width: the logit that part of a pole of any height lies here
    ranges: Tensor  # batch x RANGES: the logit that a tall pole lies in each quarter


class PoleNetwork(nn.Module):
    def maps(self, image: Tensor, context: Tensor) -> PoleMaps:
        raise NotImplementedError

    def forward(self, features: TrunkFeatures) -> tuple[Tensor, Tensor]:
        """Rows of presence, shift, top and bottom, with a value for each column; and the ranges."""
        maps = self.maps(features.image, context_of(features))
        return torch.cat([maps.presence[:, None], maps.shift[:, None], maps.ends], dim=1), maps.ranges


def context_of(features: TrunkFeatures) -> Tensor:
    return torch.cat([features.local, features.scene], dim=1)


def best_in_ranges(row: Tensor) -> Tensor:
    return row.unflatten(1, (RANGES, -1)).amax(dim=2)


def enlarged(coarse: Tensor, like: Tensor) -> Tensor:
    return functional.interpolate(coarse, like.shape[2:], mode="bilinear")


def row_positions(maps: Tensor) -> Tensor:
    """From 0 at the top to 1 at the bottom, to multiply maps of ... x rows x columns by."""
    return torch.linspace(0, 1, maps.shape[-2], device=maps.device, dtype=maps.dtype)[:, None]
