"""Weighted Batch Normalization (Mancini et al. 2018, Eq. 4)."""

import torch
from torch import Tensor, nn

TINY = 1e-6


class WeightedBatchNorm(nn.Module):
    """Normalizes each sample by a mixture of per-domain statistics.

    Takes vectors or feature maps, batch x channels x ..., and weights, batch x domains, whose rows sum to 1.
    """

    running_mean: Tensor
    running_var: Tensor

    def __init__(self, channels: int, domains: int, eps: float = 1e-5, momentum: float = 0.1) -> None:
        super().__init__()
        self.eps, self.momentum = eps, momentum
        self.weight = nn.Parameter(torch.ones(channels))
        self.bias = nn.Parameter(torch.zeros(channels))
        self.register_buffer("running_mean", torch.zeros(domains, channels))
        self.register_buffer("running_var", torch.ones(domains, channels))

    def forward(self, inputs: Tensor, weights: Tensor) -> Tensor:
        mean, var = (
            self._batch_statistics(inputs, weights)
            if self.training
            else (self.running_mean, self.running_var)
        )
        # The mixture is one affine map per sample and channel, however many domains there are.
        scales = self.weight * torch.rsqrt(var + self.eps)
        scale, shift = weights @ scales, self.bias - weights @ (mean * scales)
        spread = (..., *[None] * (inputs.dim() - 2))
        return inputs * scale[spread] + shift[spread]

    def _batch_statistics(self, inputs: Tensor, weights: Tensor) -> tuple[Tensor, Tensor]:
        own_var, own_mean = torch.var_mean(inputs.reshape(*inputs.shape[:2], -1), dim=2, correction=0)
        mass = weights.sum(dim=0)[:, None]
        shares = weights.T / mass.clamp(min=TINY)
        mean = shares @ own_mean
        var = (shares[:, :, None] * (own_var + (own_mean - mean[:, None]) ** 2)).sum(dim=1)
        absent = mass < TINY
        mean, var = torch.where(absent, self.running_mean, mean), torch.where(absent, self.running_var, var)
        with torch.no_grad():
            # A domain with less than its even share of the batch moves its statistics that much less.
            step = self.momentum * (mass * len(mass) / len(inputs)).clamp(max=1)
            self.running_mean.lerp_(mean, step)
            self.running_var.lerp_(var, step)
        return mean, var
