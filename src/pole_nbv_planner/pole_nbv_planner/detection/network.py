"""The pole head: a thin high-resolution stem, the trunk for context, and one row of results."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from placewise_core.inference.identity import CHANNELS
from placewise_core.inference.trunk import TrunkFeatures

WIDTH = 48
ROW_WIDTH = 64


class PoleMaps(NamedTuple):
    """Logits. A column is 4 input pixels wide and a row 14 high."""

    presence: Tensor  # batch x columns: the centre of a tall pole lies here
    shift: Tensor  # batch x columns: that centre, in columns right of the column's middle
    ends: Tensor  # batch x 2 x rows x columns: the row of its top and of its bottom
    mask: Tensor  # batch x rows x columns: part of a pole of any height lies here

    def end_positions(self) -> Tensor:
        """Top and bottom for each column, as fractions of the height."""
        rows = torch.linspace(0, 1, self.ends.shape[2], device=self.ends.device, dtype=self.ends.dtype)
        return (self.ends.softmax(dim=2) * rows[:, None]).sum(dim=2)


def convolution(
    inputs: int, outputs: int, kernel: tuple[int, int], stride: tuple[int, int] = (1, 1), reach: int = 1
) -> nn.Sequential:
    padding = (((kernel[0] - 1) * reach + 2 - stride[0]) // 2, (kernel[1] + 1 - stride[1]) // 2)
    layer = nn.Conv2d(inputs, outputs, kernel, stride, padding, (reach, 1), bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU())


class PoleNetwork(nn.Module):
    def __init__(self, local_channels: int = CHANNELS, scene_channels: int = CHANNELS) -> None:
        super().__init__()
        self.stem = nn.Sequential(
            convolution(3, 16, (7, 6), (7, 2)),
            convolution(16, 32, (4, 4), (2, 2)),
            convolution(32, WIDTH, (3, 3)),
        )
        self.context = nn.Sequential(
            nn.Dropout2d(0.2), convolution(local_channels + scene_channels, WIDTH, (1, 1))
        )
        self.blocks = nn.ModuleList(
            nn.Sequential(convolution(WIDTH, WIDTH, (3, 1), reach=reach), convolution(WIDTH, WIDTH, (1, 3)))
            for reach in (1, 2, 4, 1)
        )
        self.pixels = nn.Conv2d(WIDTH, 3, 1)
        self.row = nn.Sequential(
            convolution(2 * WIDTH, ROW_WIDTH, (1, 3)),
            convolution(ROW_WIDTH, ROW_WIDTH, (1, 5)),
            nn.Conv2d(ROW_WIDTH, 2, 1),
        )

    def maps(self, features: TrunkFeatures) -> PoleMaps:
        fine = self.stem(features.image)
        context = self.context(torch.cat([features.local, features.scene], dim=1))
        fine = fine + functional.interpolate(context, fine.shape[2:], mode="bilinear")
        for block in self.blocks:
            fine = fine + block(fine)
        row = self.row(torch.cat([fine.mean(dim=2, keepdim=True), fine.amax(dim=2, keepdim=True)], dim=1))
        pixels = self.pixels(fine)
        return PoleMaps(row[:, 0, 0], row[:, 1, 0], pixels[:, :2], pixels[:, 2])

    def forward(self, features: TrunkFeatures) -> tuple[Tensor]:
        """Rows of presence logit, shift, top and bottom, with a value for each column."""
        maps = self.maps(features)
        return (torch.cat([maps.presence[:, None], maps.shift[:, None], maps.end_positions()], dim=1),)
