"""Tells how far a view is from every class that training saw."""

import torch
from torch import Tensor, nn
from torch.nn import functional

SHRINKAGE = 0.1  # of the mean variance
FALSE_ALARMS = 0.03  # the share of validation views that fall under the limit
SOFTNESS = 0.01  # of similarity, for one unit of log-odds


class Familiarity(nn.Module):
    """The cosine to the nearest class mean, after whitening what varies within classes."""

    centre: Tensor
    whitening: Tensor
    means: Tensor
    limit: Tensor

    def __init__(self, features: int, classes: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(features))
        self.register_buffer("whitening", torch.zeros(features, features))
        self.register_buffer("means", torch.zeros(classes, features))
        self.register_buffer("limit", torch.tensor(-1.0))

    def remember(self, encoded: Tensor, labels: Tensor) -> None:
        self.centre.copy_(encoded.mean(dim=0))
        members = functional.one_hot(labels, len(self.means)).to(encoded)
        means = members.T @ (encoded - self.centre) / members.sum(dim=0).clamp(min=1)[:, None]
        variances, axes = torch.linalg.eigh((encoded - self.centre - means[labels]).T.cov(correction=0))
        self.whitening.copy_(axes * (variances.clamp(min=0) + SHRINKAGE * variances.mean() + 1e-3).rsqrt())
        self.means.copy_(functional.normalize(means @ self.whitening))

    def set_limit(self, validation: Tensor) -> None:
        """A small set says little about the tail, so the limit keeps well under its median too."""
        similarity = self.similarity(validation)
        self.limit.copy_(torch.minimum(similarity.quantile(FALSE_ALARMS), similarity.median() / 2))

    def similarity(self, encoded: Tensor) -> Tensor:
        return (functional.normalize((encoded - self.centre) @ self.whitening) @ self.means.T).amax(dim=1)

    def forward(self, encoded: Tensor) -> Tensor:
        """The log-odds that the place is unfamiliar."""
        return (self.limit - self.similarity(encoded)) / SOFTNESS
