"""The trunks that were considered. Each maps RGB pictures from 0 to 1 to TrunkFeatures."""

from collections.abc import Callable
from functools import partial

import timm
from torch import Tensor, nn
from torch.nn import functional

from placewise_core.inference.trunk import Standardize, Trunk, TrunkFeatures


class ConvolutionalTrunk(nn.Module):
    """A timm model: local features from its stride-16 stage, scene features from its last."""

    def __init__(self, name: str, size: tuple[int, int]) -> None:
        super().__init__()
        self.size = size
        self.stages = timm.create_model(name, pretrained=True, features_only=True, out_indices=(3, 4))
        self.standardize = Standardize()
        self.requires_grad_(False).eval()

    def forward(self, images: Tensor) -> TrunkFeatures:
        local, scene = self.stages(
            self.standardize(functional.interpolate(images, self.size, mode="bilinear"))
        )
        return TrunkFeatures(
            images, local, functional.interpolate(scene, local.shape[2:]), scene.mean((2, 3))
        )


CANDIDATES: dict[str, Callable[[], nn.Module]] = {
    "MobileNetV3-L, 256x192": partial(ConvolutionalTrunk, "mobilenetv3_large_100.ra_in1k", (192, 256)),
    "ResNet-18, 256x192": partial(ConvolutionalTrunk, "resnet18.a1_in1k", (192, 256)),
    "DINOv2-S, 4 blocks, 224x168": partial(Trunk, blocks=4, local_block=4),
    "DINOv2-S, 8 blocks, 224x168": partial(Trunk, blocks=8),
    "DINOv2-S, 112x84": partial(Trunk, columns=8, rows=6),
    "DINOv2-S, 168x126": partial(Trunk, columns=12, rows=9),
    "DINOv2-S, 224x168": Trunk,
}
