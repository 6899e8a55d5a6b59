"""The multi-encoder detector of Tanaka (2021), section III-B. Names follow its pseudo code."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from pole_nbv_planner.detection.maps import PoleMaps, PoleNetwork, best_in_ranges, enlarged, row_positions
from pole_nbv_planner.landmarks import RANGES

SIZE = (240, 320)
CHANNELS = (64, 128, 256, 512, 512, 256)  # of the six encoders at width 1, as in DexiNed
COLUMN = 4  # pixels
RARE = -3.5


def single_conv(inputs: int, outputs: int, stride: int = 1, kernel: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs))


def double_conv(inputs: int, middle: int, outputs: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        single_conv(inputs, middle, stride, 3), nn.ReLU(), single_conv(middle, outputs, 1, 3)
    )


def max_pool(maps: Tensor) -> Tensor:
    return functional.max_pool2d(maps, 3, 2, 1)


class DenseBlock(nn.Module):
    """Each sub-block's output is averaged with the same shortcut from earlier encoders."""

    def __init__(self, count: int, inputs: int, outputs: int) -> None:
        super().__init__()
        self.parts = nn.ModuleList(
            double_conv(outputs if n else inputs, outputs, outputs) for n in range(count)
        )

    def forward(self, maps: Tensor, shortcut: Tensor) -> Tensor:
        for part in self.parts:
            maps = (part(maps.relu()) + shortcut) / 2
        return maps


class MultiEncoder(PoleNetwork):
    def __init__(self, width: float) -> None:
        super().__init__()
        c1, c2, c3, c4, c5, c6 = channels = [max(round(width * full), 2) for full in CHANNELS]
        self.y1, self.y2 = double_conv(3, c1 // 2, c1, stride=2), double_conv(c1, c2, c2)
        self.y3, self.y4 = DenseBlock(2, c2, c3), DenseBlock(3, c3, c4)
        self.y5, self.y6 = DenseBlock(3, c4, c5), DenseBlock(3, c5, c6)
        self.s1, self.s2 = single_conv(c1, c2, 2), single_conv(c2, c3, 2)
        self.s3, self.s4 = single_conv(c3, c4, 2), single_conv(c4, c5)
        self.p3, self.p4, self.p5, self.p6 = (single_conv(*channels[n : n + 2]) for n in (1, 2, 3, 4))
        self.p4_2, self.p5_2 = single_conv(c2, c3, 2), single_conv(c3, c4, 2)
        self.sides = nn.ModuleList(nn.Conv2d(count, 1, 1) for count in channels)
        self.x7 = nn.Conv2d(3 + len(channels), 1, 1)
        nn.init.constant_(self.x7.weight[:, 3:], 1.0)
        self.activate = nn.Sequential(nn.Linear(RANGES, 16), nn.ReLU(), nn.Linear(16, RANGES))
        self.score = nn.Parameter(torch.tensor([1.0, 1.0]))

    def edges(self, x: Tensor) -> Tensor:
        y1 = self.y1(x).relu()
        y2 = self.y2(y1)
        d2 = max_pool(y2)
        x2 = d2 + self.s1(y1)
        y3 = self.y3(x2, self.p3(d2))
        d3 = max_pool(y3)
        x3 = d3 + self.s2(x2)
        p4_2 = self.p4_2(d2)
        y4 = self.y4(x3, self.p4(p4_2 + d3))
        d4 = max_pool(y4)
        x4 = d4 + self.s3(x3)
        y5 = self.y5(x4, self.p5(self.p5_2(p4_2) + d4))
        y6 = self.y6(y5 + self.s4(x4), self.p6(y5))
        sides = [enlarged(side(y), x) for side, y in zip(self.sides, (y1, y2, y3, y4, y5, y6), strict=True)]
        return self.x7(torch.cat([x, *sides], dim=1))[:, 0] + RARE

    def maps(self, image: Tensor, context: Tensor) -> PoleMaps:
        """It reads no context. VectorQuantize follows in `landmarks.quantize`."""
        # With channels last, torch 2.10 corrupts memory in the gradients of narrow strided convolutions.
        edges = self.edges(4 * functional.interpolate(image, SIZE, mode="bilinear").contiguous() - 2)
        likelihood = functional.avg_pool2d(edges.sigmoid(), (1, COLUMN)).to(self.score) + 1e-4
        row = likelihood.mean(dim=1)  # Aggregate
        presence = self.score[0] * row.log() + self.score[1]
        # The ends are those of an even bar with the column's centre and spread.
        shares, rows = likelihood / likelihood.sum(dim=1, keepdim=True), row_positions(likelihood)
        centre = (shares * rows).sum(dim=1, keepdim=True)
        half = (3 * (shares * (rows - centre) ** 2).sum(dim=1, keepdim=True)).sqrt()
        ends = torch.cat([centre - half, centre + half], dim=1).clamp(0, 1)
        return PoleMaps(presence, torch.zeros_like(row), ends, edges, self.activate(best_in_ranges(presence)))
