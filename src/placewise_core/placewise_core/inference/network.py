"""The trunk and its heads as one torch module: the definition that every runtime executes."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from placewise_core.inference.heads import Head
from placewise_core.inference.identity import FAST_TRUNK_ID, INPUT_HEIGHT, INPUT_WIDTH, TRUNK_ID, input_sizes
from placewise_core.inference.trunk import Trunk, to_float_rgb

INPUT_SHAPE = (1, INPUT_HEIGHT, INPUT_WIDTH, 3)
Module = TypeVar("Module", bound=nn.Module)


class Network(nn.Module):
    def __init__(self, heads: Sequence[Head], local_trunk: str = TRUNK_ID) -> None:
        super().__init__()
        self._sizes = input_sizes(local_trunk, bool(heads))
        self.trunk = Trunk() if heads or local_trunk == TRUNK_ID else None
        self.fast_trunk = None
        if local_trunk == FAST_TRUNK_ID:
            from placewise_core.inference.fast_trunk import FastTrunk  # slow to import

            self.fast_trunk = FastTrunk()
        self.heads = nn.ModuleList(head.build(head.model) for head in heads)
        self.requires_grad_(False).eval()

    def blank_inputs(self) -> list[Tensor]:
        return [torch.zeros(1, height, width, 3, dtype=torch.uint8) for width, height in self._sizes]

    def forward(self, *pictures: Tensor) -> tuple[Tensor, ...]:
        rgb = [to_float_rgb(picture, next(self.parameters()).dtype) for picture in pictures]
        features: Any = self.trunk(rgb[-1], rgb[bool(self.fast_trunk)]) if self.trunk else None
        local = self.fast_trunk(rgb[0]) if self.fast_trunk else features.local
        return local.permute(0, 2, 3, 1), *(output for head in self.heads for output in head(features))


def to_arrays(module: nn.Module) -> dict[str, np.ndarray]:
    return {name: tensor.cpu().numpy() for name, tensor in module.state_dict().items()}


def with_arrays(module: Module, arrays: Mapping[str, np.ndarray]) -> Module:
    module.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
    return module.eval()
