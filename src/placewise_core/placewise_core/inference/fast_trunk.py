"""The trunk of the `fast` preset: MobileNetV3-L up to its stride of 16, frozen."""

import timm
from torch import Tensor, nn

from placewise_core.inference.identity import FAST_WEIGHTS
from placewise_core.inference.trunk import Standardize
from placewise_core.inference.weights import pretrained_weights

STAGES = 5


class FastTrunk(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        whole = timm.create_model(FAST_WEIGHTS.name.partition("/")[2])
        whole.load_state_dict(pretrained_weights(FAST_WEIGHTS))
        names = ["conv_stem", "bn1", *(f"blocks.{stage}" for stage in range(STAGES))]
        self.layers = nn.Sequential(Standardize(), *map(whole.get_submodule, names))

    def forward(self, images: Tensor) -> Tensor:
        return self.layers(images)
