"""DINOv2-S, frozen, at one fixed input size."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from placewise_core.inference.identity import BLOCKS, CHANNELS, GRID_COLUMNS, GRID_ROWS, LOCAL_BLOCK
from placewise_core.inference.weights import pretrained_weights

PATCH = 14
HEADS = 6
PRETRAINED_GRID = 37


class TrunkFeatures(NamedTuple):
    image: Tensor  # the input, batch x 3 x height x width, RGB between 0 and 1
    local: Tensor  # patches of a middle block, batch x channels x rows x columns
    scene: Tensor  # patches of the last block
    summary: Tensor  # the class token, batch x channels


def to_float_rgb(images: Tensor, dtype: torch.dtype = torch.float32) -> Tensor:
    """From batch x height x width x 3 in 8-bit BGR to batch x 3 x height x width between 0 and 1."""
    return images.permute(0, 3, 1, 2).flip(1).to(dtype) / 255


class Standardize(nn.Module):
    """By ImageNet's mean and deviation, as pretrained networks expect."""

    mean: Tensor
    deviation: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1))
        self.register_buffer("deviation", torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1))

    def forward(self, images: Tensor) -> Tensor:
        return (images - self.mean) / self.deviation


class Block(nn.Module):
    def __init__(self, weights: Mapping[str, Tensor]) -> None:
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(CHANNELS, 1e-6), nn.LayerNorm(CHANNELS, 1e-6)
        self.qkv, self.project = nn.Linear(CHANNELS, 3 * CHANNELS), nn.Linear(CHANNELS, CHANNELS)
        self.expand, self.reduce = nn.Linear(CHANNELS, 4 * CHANNELS), nn.Linear(4 * CHANNELS, CHANNELS)
        state: dict[str, Tensor] = {}
        for kind, shape in (("weight", (-1, 1)), ("bias", (-1,))):
            qkv = [weights[f"attention.attention.{part}.{kind}"] for part in ("query", "key", "value")]
            # The layer scales fold into the linear layers before them.
            first, second = (weights[f"layer_scale{n}.lambda1"].view(shape) for n in (1, 2))
            state |= {
                f"norm1.{kind}": weights[f"norm1.{kind}"],
                f"qkv.{kind}": torch.cat(qkv),
                f"project.{kind}": weights[f"attention.output.dense.{kind}"] * first,
                f"norm2.{kind}": weights[f"norm2.{kind}"],
                f"expand.{kind}": weights[f"mlp.fc1.{kind}"],
                f"reduce.{kind}": weights[f"mlp.fc2.{kind}"] * second,
            }
        self.load_state_dict(state)

    def forward(self, tokens: Tensor) -> Tensor:
        qkv = self.qkv(self.norm1(tokens)).chunk(3, dim=-1)
        query, key, value = (part.unflatten(-1, (HEADS, -1)).transpose(1, 2) for part in qkv)
        attended = functional.scaled_dot_product_attention(query, key, value)
        tokens = tokens + self.project(attended.transpose(1, 2).flatten(2))
        return tokens + self.reduce(functional.gelu(self.expand(self.norm2(tokens))))


class Trunk(nn.Module):
    """The defaults are the released trunk; other arguments serve the benchmark that chose it."""

    positions: Tensor
    class_token: Tensor

    def __init__(
        self,
        columns: int = GRID_COLUMNS,
        rows: int = GRID_ROWS,
        blocks: int = BLOCKS,
        local_block: int = LOCAL_BLOCK,
    ) -> None:
        super().__init__()
        self.grid, self.local_block = (rows, columns), local_block
        weights = pretrained_weights()

        def under(prefix: str) -> dict[str, Tensor]:
            return {k.removeprefix(prefix): v for k, v in weights.items() if k.startswith(prefix)}

        self.embed = nn.Conv2d(3, CHANNELS, PATCH, PATCH)
        self.embed.load_state_dict(under("embeddings.patch_embeddings.projection."))
        self.blocks = nn.ModuleList(Block(under(f"encoder.layer.{n}.")) for n in range(blocks))
        self.norm = nn.LayerNorm(CHANNELS, 1e-6)
        self.norm.load_state_dict(under("layernorm."))
        positions = weights["embeddings.position_embeddings"]
        square = positions[:, 1:].transpose(1, 2).unflatten(2, (PRETRAINED_GRID, PRETRAINED_GRID))
        self.register_buffer("positions", functional.interpolate(square, self.grid, mode="bicubic"))
        self.register_buffer("class_token", weights["embeddings.cls_token"] + positions[:, :1])
        self.standardize = Standardize()
        self.requires_grad_(False).eval()

    def forward(self, images: Tensor, small: Tensor | None = None) -> TrunkFeatures:
        """`small` are the images at the transformer's size, for a caller that can resize them faster."""
        if small is None:
            small = functional.interpolate(images, [side * PATCH for side in self.grid], mode="bilinear")
        patches = (self.embed(self.standardize(small)) + self.positions).flatten(2).transpose(1, 2)
        tokens = local = torch.cat([self.class_token.expand(images.shape[0], -1, -1), patches], dim=1)
        for number, block in enumerate(self.blocks, 1):
            tokens = block(tokens)
            if number == self.local_block:
                local = functional.layer_norm(tokens, [CHANNELS])
        tokens = self.norm(tokens)
        return TrunkFeatures(images, self._as_grid(local), self._as_grid(tokens), tokens[:, 0])

    def _as_grid(self, tokens: Tensor) -> Tensor:
        return tokens[:, 1:].transpose(1, 2).unflatten(2, self.grid)
