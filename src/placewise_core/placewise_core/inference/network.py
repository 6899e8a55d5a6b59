"""The trunk and its heads as one torch module: the definition that every runtime executes."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from placewise_core.inference.heads import Head
from placewise_core.inference.identity import INPUT_HEIGHT, INPUT_WIDTH
from placewise_core.inference.trunk import Trunk, to_float_rgb

INPUT_SHAPE = (1, INPUT_HEIGHT, INPUT_WIDTH, 3)
Module = TypeVar("Module", bound=nn.Module)


class Network(nn.Module):
    def __init__(self, heads: Sequence[Head]) -> None:
        super().__init__()
        self.trunk = Trunk()
        self.heads = nn.ModuleList(head.build(head.model) for head in heads)
        self.requires_grad_(False).eval()

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        features = self.trunk(to_float_rgb(images, self.trunk.positions.dtype))
        outputs = [output for head in self.heads for output in head(features)]
        return features.local.permute(0, 2, 3, 1), *outputs


def to_arrays(module: nn.Module) -> dict[str, np.ndarray]:
    return {name: tensor.cpu().numpy() for name, tensor in module.state_dict().items()}


def with_arrays(module: Module, arrays: Mapping[str, np.ndarray]) -> Module:
    module.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
    return module.eval()
