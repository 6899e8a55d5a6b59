import copy

import pytest
import timm
import torch
from torch import nn

from wbn_place_categorizer.conversion import convert_batch_norm
from wbn_place_categorizer.training.loop import objective
from wbn_place_categorizer.training.recipe import Recipe
from wbn_place_categorizer.wbn import WeightedBatchNorm, collapse_penalty

SHAPES = [(8, 5), (8, 5, 7), (8, 5, 2, 3)]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def random_layer(domains):
    layer = WeightedBatchNorm(5, domains).double()
    nn.init.normal_(layer.weight)
    nn.init.normal_(layer.bias)
    return layer


def by_channel(values):
    """A row for each sample and position."""
    return values.movedim(1, -1).reshape(-1, 5)


@pytest.mark.parametrize("domains", [2, 3])
@pytest.mark.parametrize("shape", SHAPES)
def test_known_domains_give_equations_2_and_3(shape, domains):
    inputs, labels, layer = (
        torch.randn(shape).double() * 3 + 1,
        torch.arange(8) % domains,
        random_layer(domains),
    )
    outputs = layer(inputs, torch.eye(domains)[labels])
    for domain in range(domains):
        own = by_channel(inputs[labels == domain])
        normalized = (own - own.mean(0)) / (own.var(0, correction=0) + 1e-5).sqrt()
        torch.testing.assert_close(
            by_channel(outputs[labels == domain]), layer.weight * normalized + layer.bias
        )


@pytest.mark.parametrize("shape", SHAPES)
def test_soft_weights_give_equation_4(shape):
    inputs, weights, layer = (
        torch.randn(shape).double() * 3 + 1,
        torch.randn(8, 3).double().softmax(1),
        random_layer(3),
    )
    values, mixed = by_channel(inputs), 0
    for weight in weights.repeat_interleave(len(values) // 8, dim=0).T[..., None]:
        mean = (weight / weight.sum() * values).sum(0)
        variance = (weight / weight.sum() * (values - mean) ** 2).sum(0)
        mixed = mixed + weight * (values - mean) / (variance + 1e-5).sqrt()
    torch.testing.assert_close(by_channel(layer(inputs, weights)), layer.weight * mixed + layer.bias)


def test_the_loss_is_equation_5():
    classes, domains = torch.randn(6, 4), torch.randn(6, 2)
    labels, sources = torch.tensor([0, 1, 2, 3, 0, 1]), torch.tensor([0, 1, 1, 0, 0, 1])
    terms = [
        -classes[i].softmax(0)[labels[i]].log() - 0.7 * domains[i].softmax(0)[sources[i]].log()
        for i in range(6)
    ]
    recipe = Recipe(normalization="wbn-star", domain_loss=0.7)
    torch.testing.assert_close(objective(classes, labels, domains, sources, recipe), sum(terms) / 6)


@pytest.mark.parametrize("shape", SHAPES)
def test_one_domain_is_batch_norm_in_training_and_after(shape):
    layer, plain = WeightedBatchNorm(5, 1), (nn.BatchNorm2d if len(shape) == 4 else nn.BatchNorm1d)(5)
    for is_training in (True, True, False):
        inputs = 2 * torch.randn(shape) + 1
        torch.testing.assert_close(
            layer.train(is_training)(inputs, torch.ones(8, 1)), plain.train(is_training)(inputs)
        )


@pytest.mark.parametrize("shape", [(4, 3), (4, 3, 2, 2)])
def test_gradients_reach_the_inputs_and_the_weights(shape):
    layer = WeightedBatchNorm(3, 2).double()
    inputs = torch.randn(shape, dtype=torch.double, requires_grad=True)
    logits = torch.randn(4, 2, dtype=torch.double, requires_grad=True)
    assert torch.autograd.gradcheck(lambda x, w: layer(x, w.softmax(1)), (inputs, logits))


def test_an_absent_domain_keeps_its_statistics():
    layer = WeightedBatchNorm(3, 2)
    weights = torch.tensor([[1.0, 0.0]] * 8, requires_grad=True)
    layer(torch.randn(8, 3) + 5, weights).square().sum().backward()
    assert weights.grad.isfinite().all()
    assert (layer.running_mean[0] > 0.3).all()
    assert (layer.running_mean[1] == 0).all()
    assert (layer.running_var[1] == 1).all()


def test_a_domain_with_a_trace_of_weight_barely_moves():
    layer = WeightedBatchNorm(3, 2)
    layer(torch.randn(8, 3) + 5, torch.tensor([[0.999, 0.001]] * 8))
    assert layer.running_mean[1].abs().max() < 0.01 * layer.running_mean[0].abs().max()


def test_the_penalty_pulls_a_collapsed_assignment_apart():
    logits = torch.tensor([[5.0, -5.0]] * 8, requires_grad=True)
    collapse_penalty(logits.softmax(1)).backward()
    assert (logits.grad[:, 0] > 0.05).all()
    assert collapse_penalty(torch.eye(2)) == 0


def test_each_domain_is_normalized_by_its_own_statistics_at_test_time():
    layer, weights = WeightedBatchNorm(1, 2), torch.eye(2).repeat(256, 1)
    for _ in range(100):
        layer(torch.randn(512, 1) + weights @ torch.tensor([[-4.0], [9.0]]), weights)
    assert layer.eval()(torch.tensor([[-4.0], [9.0]]), torch.eye(2)).abs().max() < 0.1


def test_weights_of_the_wrong_shape_are_refused():
    with pytest.raises(ValueError, match="batch x domains"):
        WeightedBatchNorm(3, 2)(torch.randn(4, 3), torch.ones(1, 2))


def shared_layers():
    twice = nn.BatchNorm2d(3, affine=False)
    return nn.Sequential(twice, nn.Conv2d(3, 3, 1), twice, nn.Flatten(2), nn.BatchNorm1d(3)).double()


@pytest.mark.parametrize(
    "build",
    [
        lambda: timm.create_model("resnet10t").double(),
        lambda: timm.create_model("mobilenetv3_small_050").double(),  # its BN layers hold activations
        lambda: nn.BatchNorm2d(3).double(),
        shared_layers,
    ],
)
def test_a_converted_network_starts_out_the_same_and_learns_its_domains(build):
    images, original = torch.randn(4, 3, 64, 64).double(), build()
    original(images + 1)
    converted = copy.deepcopy(convert_batch_norm(copy.deepcopy(original).eval(), domains=2))
    assert not any(isinstance(layer, nn.modules.batchnorm._BatchNorm) for layer in converted.modules())
    torch.testing.assert_close(
        converted(images, torch.rand(4, 2).double().softmax(1)), original.eval()(images)
    )
    converted.train()(images, torch.eye(2).repeat(2, 1))
    first = next(layer for layer in converted.modules() if isinstance(layer, WeightedBatchNorm))
    assert not torch.allclose(*first.running_mean)
