"""The room head: convolutions with WBN on the frozen trunk, and the branch that weighs the domains."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from placewise_core.inference.identity import CHANNELS
from placewise_core.inference.trunk import TrunkFeatures
from wbn_place_categorizer.wbn import WeightedBatchNorm

WIDTH = 256
GRID = (3, 4)


def condense(features: TrunkFeatures) -> Tensor:
    """All that the head reads of the trunk: a coarse grid of patches, each beside the class token."""
    patches = functional.adaptive_avg_pool2d(features.scene, GRID)
    return torch.cat([patches, features.summary[:, :, None, None].expand_as(patches)], dim=1)


class RoomNetwork(nn.Module):
    def __init__(self, classes: int, domains: int, channels: int = CHANNELS) -> None:
        super().__init__()
        self.domain_branch = nn.Linear(2 * channels, domains)
        self.dropout = nn.Dropout2d(0.2)
        self.convolutions = nn.ModuleList(
            [nn.Conv2d(2 * channels, WIDTH, 1, bias=False), nn.Conv2d(WIDTH, WIDTH, 3, padding=1, bias=False)]
        )
        self.norms = nn.ModuleList(WeightedBatchNorm(WIDTH, domains) for _ in self.convolutions)
        self.classifier = nn.Linear(WIDTH, classes)

    def logits(self, grid: Tensor) -> tuple[Tensor, Tensor]:
        """For the classes and for the domains."""
        domain_logits = self.domain_branch(grid.mean(dim=(2, 3)).relu())
        weights = domain_logits.softmax(dim=1)
        for convolution, norm in zip(self.convolutions, self.norms, strict=True):
            grid = norm(convolution(self.dropout(grid)), weights).relu()
        return self.classifier(grid.mean(dim=(2, 3))), domain_logits

    def forward(self, features: TrunkFeatures) -> tuple[Tensor, Tensor]:
        return self.logits(condense(features))
