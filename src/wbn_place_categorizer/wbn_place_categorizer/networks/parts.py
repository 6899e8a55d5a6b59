"""What every room network is made of."""

from collections.abc import Callable
from dataclasses import dataclass, field

from torch import nn


@dataclass(frozen=True)
class Parts:
    """In the order in which a picture passes them."""

    frozen: nn.Module
    lateral: nn.Module  # gives the vector from which the domain is told
    lateral_width: int
    body: nn.Module  # its BN layers are the ones that become WBN
    classifier: nn.Module
    shared: nn.Module = field(default_factory=nn.Identity)  # trained; feeds the lateral branch and the body
    # Makes what `frozen` reads out of RGB pictures. A node has computed that already.
    source: Callable[[], nn.Module] = nn.Identity


def pooled() -> list[nn.Module]:
    return [nn.AdaptiveAvgPool2d(1), nn.Flatten()]
