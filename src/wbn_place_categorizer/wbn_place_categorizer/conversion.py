"""Turns the batch normalization of any network into Weighted Batch Normalization."""

import torch
from torch import Tensor, nn
from torch.nn.modules.batchnorm import _BatchNorm

from wbn_place_categorizer.wbn import WeightedBatchNorm


class _Replacement(WeightedBatchNorm):
    """Called like the layer it replaces; its weights come from the WeightedNetwork around it."""

    def __init__(self, layer: _BatchNorm, domains: int) -> None:
        super().__init__(layer.num_features, domains, layer.eps, layer.momentum or 0.1)
        self.domain_weights: Tensor | None = None
        self.then = nn.Sequential(*layer.children())  # timm keeps the activation inside the layer
        self.to(next(iter(layer.state_dict().values()), self.weight)).train(layer.training)
        if layer.affine:
            self.weight, self.bias = layer.weight, layer.bias
        else:
            self.requires_grad_(False)
        if layer.running_mean is not None and layer.running_var is not None:
            with torch.no_grad():
                self.running_mean.copy_(layer.running_mean)
                self.running_var.copy_(layer.running_var)

    def forward(self, inputs: Tensor, weights: Tensor | None = None) -> Tensor:
        if (weights := self.domain_weights if weights is None else weights) is None:
            raise ValueError("call the network that convert_batch_norm returned, with domain weights")
        return self.then(super().forward(inputs, weights))


class WeightedNetwork(nn.Module):
    """Called with the network's input and the domain weights, batch x domains."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, inputs: Tensor, weights: Tensor | None) -> Tensor:
        self._hand_out(weights)
        try:
            return self.network(inputs)
        finally:
            self._hand_out(None)

    def _hand_out(self, weights: Tensor | None) -> None:
        for layer in self.modules():
            if isinstance(layer, _Replacement):
                layer.domain_weights = weights


def convert_batch_norm(network: nn.Module, domains: int) -> WeightedNetwork:
    """Replaces the BN layers in place. Every domain starts from the statistics that its layer had."""
    converted = WeightedNetwork(network)
    replacements = {m: _Replacement(m, domains) for m in network.modules() if isinstance(m, _BatchNorm)}
    for name, module in list(converted.named_modules(remove_duplicate=False)):
        if isinstance(module, _BatchNorm):
            parent, _, attribute = name.rpartition(".")
            setattr(converted.get_submodule(parent), attribute, replacements[module])
    return converted
