"""The default network: one hidden layer on the shared trunk."""

import torch
from torch import Tensor, nn

from placewise_core.inference.identity import CHANNELS
from placewise_core.inference.trunk import Trunk, TrunkFeatures
from wbn_place_categorizer.networks.parts import Parts

WIDTH = 512


class Condense(nn.Module):
    """The class token beside the mean of the patches."""

    def forward(self, features: TrunkFeatures) -> Tensor:
        return torch.cat([features.summary, features.scene.mean(dim=(2, 3))], dim=1)


def head(classes: int, normalized: bool, features: int = 2 * CHANNELS) -> Parts:
    norm = nn.BatchNorm1d if normalized else nn.Identity
    hidden = [nn.Linear(features, WIDTH), norm(WIDTH), nn.ReLU(), nn.Dropout(0.3)]
    return Parts(
        source=Trunk,
        frozen=Condense(),
        lateral=nn.ReLU(),
        lateral_width=features,
        body=nn.Sequential(norm(features), *hidden),
        classifier=nn.Linear(WIDTH, classes),
    )
