"""A room network with any of the paper's kinds of normalization."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from placewise_core.inference.trunk import Trunk, TrunkFeatures
from wbn_place_categorizer.conversion import WeightedNetwork, convert_batch_norm
from wbn_place_categorizer.networks.familiarity import Familiarity
from wbn_place_categorizer.networks.head import head
from wbn_place_categorizer.networks.parts import Parts


@dataclass(frozen=True)
class Design:
    """All that is needed to rebuild a network for its weights."""

    network: str
    normalization: str  # plain, bn, da-bn, wbn-star or wbn
    classes: list[str]
    domains: list[str]  # of the normalization
    has_unknown: bool  # one more output than classes

    @property
    def target(self) -> str | None:
        return self.domains[-1] if self.normalization == "da-bn" else None

    def parts(self, weights: str | None = None) -> Parts:
        arguments = (len(self.classes) + self.has_unknown, self.normalization != "plain")
        if self.network == "default":
            return head(*arguments)
        from wbn_place_categorizer.networks import paper  # slow to import

        if self.network == "alexnet":
            return paper.alexnet(*arguments, weights=weights)
        build = paper.resnet if self.network in paper.RESNETS else paper.from_scratch
        return build(self.network, *arguments, weights=weights)


class Trainable(nn.Module):
    """All that follows the frozen layers."""

    def __init__(self, parts: Parts, normalization: str, domains: int) -> None:
        super().__init__()
        self.normalization, self.domains, self.shared = normalization, domains, parts.shared
        self.lateral, self.assign = parts.lateral, nn.Linear(parts.lateral_width, domains)
        if normalization not in ("wbn", "wbn-star"):
            del self.lateral, self.assign
        self.body, self.classifier = (
            WeightedNetwork(part) if normalization in ("plain", "bn") else convert_batch_norm(part, domains)
            for part in (parts.body, parts.classifier)
        )

    def forward(self, encoded: Tensor, sources: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Logits of the classes and of the domains. `sources` are the domain labels that training knows."""
        shared = self.shared(encoded)
        if hasattr(self, "assign"):
            domain_logits = self.assign(self.lateral(shared))
        else:  # always the last domain
            last = torch.arange(self.domains, device=shared.device) == self.domains - 1
            domain_logits = (last.to(shared.dtype).log()).clamp(min=-1e4).expand(shared.shape[0], -1)
        weights = domain_logits.softmax(dim=1)
        if sources is not None and self.normalization in ("da-bn", "wbn-star"):
            weights = functional.one_hot(sources, self.domains).to(weights)  # Eq. 3
        return self.classifier(self.body(shared, weights), weights), domain_logits


class RoomNetwork(nn.Module):
    temperature: Tensor

    def __init__(self, design: Design, parts: Parts) -> None:
        super().__init__()
        self.design, self._source = design, parts.source
        self.frozen = parts.frozen.requires_grad_(False)
        self.trainable = Trainable(parts, design.normalization, len(design.domains))
        self.familiarity = (
            Familiarity(parts.lateral_width, len(design.classes)) if design.has_unknown else None
        )
        self.register_buffer("temperature", torch.ones(()))

    def encoder(self) -> nn.Module:
        """From RGB pictures to what `judge` takes."""
        return nn.Sequential(self._source(), self.frozen).eval()

    def judge(self, encoded: Tensor, sources: Tensor | None = None) -> tuple[Tensor, Tensor, Tensor]:
        """Calibrated class logits, domain logits, and the log-odds that the place is of no known kind."""
        logits, domain_logits = self.trainable(encoded, sources)
        known = logits[:, : len(self.design.classes)]
        if self.familiarity is None:
            return known / self.temperature, domain_logits, torch.full_like(known[:, 0], -1e4)
        taught = logits[:, -1] - known.logsumexp(dim=1)
        return known / self.temperature, domain_logits, torch.maximum(taught, self.familiarity(encoded))

    def forward(self, features: TrunkFeatures) -> tuple[Tensor, Tensor, Tensor]:
        return self.judge(self.frozen(features if self._source is Trunk else features.image))
