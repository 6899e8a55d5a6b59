"""The default detector: a pretrained high-resolution stem, the trunk for context, and one row of results."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from placewise_core.inference.identity import CHANNELS
from pole_nbv_planner.detection.maps import PoleMaps, PoleNetwork, best_in_ranges, enlarged, row_positions

STEM = "mobilenetv4_conv_small.e2400_r224_in1k"
STEM_CHANNELS = (32, 64, 96)  # at strides 4, 8 and 16
WIDTH, ROW_WIDTH = 48, 64
RUN = 4  # rows of the mask that a tall pole fills
ROW_SHARE = 0.25  # of a score; the rest is the mask's
RARE = -3.5  # the first guess at each logit


def convolution(
    inputs: int, outputs: int, kernel: tuple[int, int], stride: tuple[int, int] = (1, 1), reach: int = 1
) -> nn.Sequential:
    padding = (((kernel[0] - 1) * reach + 2 - stride[0]) // 2, (kernel[1] + 1 - stride[1]) // 2)
    layer = nn.Conv2d(inputs, outputs, kernel, stride, padding, (reach, 1), bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU())


class Stem(nn.Module):
    """The first stages of MobileNetV4-S, under their own names so that its weights load."""

    def __init__(self) -> None:
        super().__init__()
        whole = timm.create_model(STEM)
        self.conv_stem, self.bn1 = whole.get_submodule("conv_stem"), whole.get_submodule("bn1")
        self.blocks = nn.ModuleList(whole.get_submodule(f"blocks.{n}") for n in range(len(STEM_CHANNELS)))

    def forward(self, image: Tensor) -> list[Tensor]:
        # Poles are upright, so half the rows will do. The root and the scaling lift them out of the dusk.
        root = (image.unflatten(2, (-1, 2)).mean(dim=3) + 0.01).sqrt()
        centred = root - root.mean(dim=(1, 2, 3), keepdim=True)
        spread = centred.square().mean(dim=(1, 2, 3), keepdim=True).sqrt()
        stages = [self.bn1(self.conv_stem(centred / (spread + 0.02)))]
        for block in self.blocks:
            stages.append(block(stages[-1]))
        return stages[1:]


class ContextDetector(PoleNetwork):
    """A column is 4 input pixels wide and a row 16 high."""

    def __init__(self, context_channels: int = 2 * CHANNELS) -> None:
        super().__init__()
        self.stem = Stem()
        self.fine = convolution(STEM_CHANNELS[0], WIDTH, (4, 1), (2, 1))
        self.middle, self.coarse = (convolution(channels, WIDTH, (1, 1)) for channels in STEM_CHANNELS[1:])
        self.context = nn.Sequential(nn.Dropout2d(0.3), convolution(context_channels, WIDTH, (1, 1)))
        self.merge = convolution(WIDTH, WIDTH, (3, 3))
        self.blocks = nn.ModuleList(
            nn.Sequential(convolution(WIDTH, WIDTH, (3, 1), reach=reach), convolution(WIDTH, WIDTH, (1, 3)))
            for reach in (1, 2, 4)
        )
        self.pixels = nn.Conv2d(WIDTH, 3, 1)
        self.row = nn.Sequential(
            convolution(2 * WIDTH, ROW_WIDTH, (1, 3)),
            convolution(ROW_WIDTH, ROW_WIDTH, (1, 3)),
            nn.Conv2d(ROW_WIDTH, 2, 1),
        )

    def maps(self, image: Tensor, context: Tensor) -> PoleMaps:
        fine, middle, coarse = self.stem(image)
        middle = (
            self.middle(middle)
            + enlarged(self.coarse(coarse), middle)
            + enlarged(self.context(context), middle)
        )
        fine = self.fine(fine)
        fine = fine + enlarged(self.merge(middle), fine)
        for block in self.blocks:
            fine = fine + block(fine)
        row = self.row(torch.cat([fine.mean(dim=2, keepdim=True), fine.amax(dim=2, keepdim=True)], dim=1))
        pixels = self.pixels(fine)
        presence, mask = row[:, 0, 0] + RARE, pixels[:, 2] + RARE
        if not self.training:  # the mask has many more labels to learn from than the row, and errs elsewhere
            run = functional.avg_pool2d(mask.sigmoid(), (RUN, 1), 1).amax(dim=1).clamp(1e-3, 0.99)
            presence = torch.lerp((run / (1 - run)).log(), presence, ROW_SHARE)
        ends = (pixels[:, :2].softmax(dim=2) * row_positions(pixels)).sum(dim=2)
        return PoleMaps(presence, row[:, 1, 0], ends, mask, best_in_ranges(presence))
