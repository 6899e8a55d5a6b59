"""The trunk's linear layers in 8 bits, in the form that OpenVINO turns into integer kernels."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from placewise_core.inference.trunk import Trunk
from placewise_core.storage import FileFormat

RANGES_FILE = FileFormat("table of ranges", 1)  # the least and the greatest input of each channel
SHIPPED_RANGES = Path(__file__).parent.parent / "models" / "trunk-ranges.safetensors"
LEVELS, WEIGHT_LEVELS = 255, 127
UNSQUEEZED = 0.9  # the share of channels whose balanced step covers their range


class IntegerLinear(nn.Module):
    """Each input channel has its own step, which balances the error of its values and of its weights."""

    gain: Tensor
    zero: Tensor
    weight: Tensor
    scale: Tensor
    bias: Tensor

    def __init__(self, layer: nn.Linear, low: Tensor, high: Tensor) -> None:
        super().__init__()
        least = (high - low).clamp(min=1e-3) / LEVELS
        importance = (layer.weight / layer.weight.abs().amax(dim=1, keepdim=True)).square().mean(dim=0).sqrt()
        balanced = (least / importance).sqrt()
        step = torch.maximum(balanced * (least / balanced).quantile(UNSQUEEZED), least)
        zero = (-low / least).ceil()
        scale = (layer.weight * step).abs().amax(dim=1, keepdim=True) / WEIGHT_LEVELS
        weight = (layer.weight * step / scale).round()
        kernel = {"weight": weight.to(torch.int8)[..., None, None], "scale": scale[..., None, None]}
        others = {"gain": 1 / step, "zero": zero, "bias": layer.bias - (weight * scale) @ zero}
        for name, value in (kernel | others).items():
            self.register_buffer(name, value)

    def forward(self, inputs: Tensor) -> Tensor:
        levels = torch.fake_quantize_per_tensor_affine(inputs * self.gain + self.zero, 1.0, 0, 0, LEVELS)
        # As a convolution, since OpenVINO's integer matrix product is slow with AVX2 alone.
        row = levels[:, None].permute(0, 3, 1, 2)
        return functional.conv2d(row, self.weight.float() * self.scale, self.bias).permute(0, 2, 3, 1)[:, 0]


def linear_layers(trunk: Trunk) -> dict[str, nn.Linear]:
    return {name: layer for name, layer in trunk.named_modules() if isinstance(layer, nn.Linear)}


def quantize(trunk: Trunk) -> None:
    ranges = RANGES_FILE.load(SHIPPED_RANGES)[0]
    for name, layer in linear_layers(trunk).items():
        block, _, part = name.rpartition(".")
        setattr(trunk.get_submodule(block), part, IntegerLinear(layer, *torch.tensor(ranges[name]).float()))
