"""Weighted Batch Normalization (Mancini et al. 2018, Eq. 4)."""

import torch
from torch import Tensor, nn

TINY = 1e-6


class WeightedBatchNorm(nn.Module):
    """Normalizes each sample by a mixture of per-domain statistics.

    Takes vectors or feature maps, batch x channels x ..., and weights, batch x domains, whose rows sum to 1.
    One-hot weights give the domain alignment layer (DA-BN) of Eq. 2 and 3.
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
        expected = (inputs.shape[0], self.running_mean.shape[0])
        if weights.shape != expected:
            raise ValueError(f"expected weights of batch x domains, {expected}, not {tuple(weights.shape)}")
        # Statistics keep the layer's own precision under autocast.
        with torch.autocast(inputs.device.type, enabled=False):
            weights, mean, var = weights.to(self.running_mean), self.running_mean, self.running_var
            if self.training:
                mean, var = self._batch_statistics(inputs.to(mean), weights)
            # The mixture is one affine map per sample and channel, however many domains there are.
            scales = self.weight * torch.rsqrt(var + self.eps)
            scale, shift = weights @ scales, self.bias - weights @ (mean * scales)
        spread = (..., *[None] * (inputs.dim() - 2))
        return torch.addcmul(shift[spread].to(inputs), inputs, scale[spread].to(inputs))

    def _batch_statistics(self, inputs: Tensor, weights: Tensor) -> tuple[Tensor, Tensor]:
        positions = inputs.reshape(*inputs.shape[:2], -1)
        own_mean = positions.mean(dim=2)
        own_var = (positions - own_mean[..., None]).square().mean(dim=2)
        mass = weights.sum(dim=0)[:, None]
        shares = weights.T / mass.clamp(min=TINY)
        mean = shares @ own_mean
        var = (shares[:, :, None] * (own_var + (own_mean - mean[:, None]) ** 2)).sum(dim=1)
        absent = mass < TINY
        mean, var = torch.where(absent, self.running_mean, mean), torch.where(absent, self.running_var, var)
        with torch.no_grad():
            # A domain with less than its even share of the batch moves its statistics that much less.
            step = self.momentum * (mass * len(mass) / len(inputs)).clamp(max=1)
            # Bessel's correction, as in torch's BatchNorm. A lone value says nothing about the variance.
            freedom = 1 - shares.square().sum(dim=1, keepdim=True) / positions.shape[2]
            self.running_mean.lerp_(mean, step)
            self.running_var.lerp_(var / freedom.clamp(min=TINY), step * (freedom > TINY))
        return mean, var


def collapse_penalty(weights: Tensor) -> Tensor:
    """0 when the domains share a batch evenly. Without it, every sample may drift into one latent domain."""
    return -(weights.mean(dim=0) * weights.shape[1]).clamp(min=TINY).log().mean()
