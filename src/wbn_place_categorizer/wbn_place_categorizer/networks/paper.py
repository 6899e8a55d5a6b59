"""The networks of Mancini et al. (2018), sections III-B.3 and IV-A.2.

Each builder takes the number of classes, whether to have BN layers, and where pretrained weights come from:
"" for its usual place, and None for nowhere, as when a trained model is about to be loaded.
"""

from urllib.error import URLError

import timm
import torch
from torch import Tensor, nn
from torchvision.models import AlexNet, AlexNet_Weights

from placewise_core.errors import PlacewiseError
from placewise_core.inference.pretrained import load_pretrained
from placewise_core.inference.trunk import Standardize
from wbn_place_categorizer.networks.parts import Parts, pooled

RESNETS = {"resnet10": "resnet10t.c3_in1k", "resnet18": "resnet18.a1_in1k"}
HIDDEN = 4096
CROP = 227


def alexnet(classes: int, normalized: bool, weights: str | None) -> Parts:
    """Frozen up to fc6, with BN after each fully connected layer."""
    network = AlexNet()
    if weights:
        load_pretrained(network, weights)
    elif weights is not None:
        try:
            network.load_state_dict(AlexNet_Weights.IMAGENET1K_V1.get_state_dict(check_hash=True))
        except URLError as error:
            raise PlacewiseError(
                "AlexNet cannot be downloaded; give --weights a folder with a copy"
            ) from error
    fc6, fc7 = network.classifier[1], network.classifier[4]
    norm = nn.BatchNorm1d if normalized else nn.Identity
    return Parts(
        frozen=nn.Sequential(_resized(CROP), network.features, nn.Flatten(), fc6),
        lateral=nn.ReLU(),
        lateral_width=HIDDEN,
        body=nn.Sequential(norm(HIDDEN), nn.ReLU(), nn.Dropout(), fc7, norm(HIDDEN), nn.ReLU(), nn.Dropout()),
        classifier=nn.Sequential(nn.Linear(HIDDEN, classes), norm(classes)),
    )


def resnet(name: str, classes: int, normalized: bool, weights: str | None) -> Parts:
    """Frozen up to the last stage, which in ResNet-10 is one residual block."""
    if not normalized:
        raise PlacewiseError(f"{name} has no plain form: it is pretrained with BN")
    network = timm.create_model(RESNETS[name])
    if weights is not None:
        load_pretrained(network, weights or f"timm/{RESNETS[name]}")
    *early, last_stage, _, _ = network.children()
    return Parts(
        frozen=nn.Sequential(_resized(224), *early),
        lateral=nn.Sequential(*pooled(), nn.ReLU()),
        lateral_width=256,
        body=nn.Sequential(last_stage, *pooled()),
        classifier=nn.Linear(512, classes),
    )


def from_scratch(name: str, classes: int, normalized: bool, weights: str | None) -> Parts:
    """For SPED: AlexNet as Caffe has it, or AMOSNet, where a sixth convolution takes the place of fc6."""
    if weights:
        raise PlacewiseError(f"{name} is trained from scratch and takes no --weights")

    def after(channels: int) -> list[nn.Module]:
        return [nn.BatchNorm2d(channels) if normalized else nn.Identity(), nn.ReLU()]

    def dense(inputs: int) -> list[nn.Module]:
        norm = nn.BatchNorm1d(HIDDEN) if normalized else nn.Identity()
        return [nn.Linear(inputs, HIDDEN), norm, nn.ReLU(), nn.Dropout()]

    def conv2() -> nn.Module:
        return nn.Conv2d(96, 256, 5, padding=2, groups=2)

    def conv3() -> nn.Module:
        return nn.Conv2d(256, 384, 3, padding=1)

    def grouped(inputs: int, outputs: int) -> list[nn.Module]:
        return [nn.Conv2d(inputs, outputs, 3, padding=1, groups=2), *after(outputs)]

    shrink = [nn.MaxPool2d(3, 2), nn.LocalResponseNorm(5)]
    body = [*after(96), *shrink, conv2(), *after(256), *shrink, conv3(), *after(384)]
    body += [*grouped(384, 384), *grouped(384, 256), *(grouped(256, 256) if name == "amosnet" else [])]
    body += [
        nn.MaxPool2d(3, 2),
        nn.Flatten(),
        *dense(256 * 6 * 6),
        *([] if name == "amosnet" else dense(HIDDEN)),
    ]
    lateral = [nn.ReLU(), *shrink, conv2(), nn.ReLU(), *shrink, conv3(), *pooled(), nn.ReLU()]
    return Parts(
        frozen=_resized(256),
        shared=nn.Sequential(_Crop(), nn.Conv2d(3, 96, 11, 4)),
        lateral=nn.Sequential(*lateral),
        lateral_width=384,
        body=nn.Sequential(*body),
        classifier=nn.Linear(HIDDEN, classes),
    )


def _resized(side: int) -> nn.Module:
    return nn.Sequential(nn.Upsample((side, side), mode="bilinear"), Standardize())


class _Crop(nn.Module):
    """Anywhere and perhaps mirrored in training; otherwise the middle."""

    def forward(self, images: Tensor) -> Tensor:
        slack = images.shape[2] - CROP
        if not self.training:
            return images[:, :, slack // 2 :, slack // 2 :][:, :, :CROP, :CROP]
        corners = torch.randint(slack + 1, (len(images), 2)).tolist()
        crops = [image[:, y : y + CROP, x : x + CROP] for image, (y, x) in zip(images, corners, strict=True)]
        return torch.stack([crop.flip(2) if torch.rand(()) < 0.5 else crop for crop in crops])
