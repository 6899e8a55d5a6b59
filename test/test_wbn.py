import pytest
import torch

from wbn_place_categorizer.wbn import WeightedBatchNorm


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_it_equals_equation_4():
    inputs, weights = torch.randn(6, 5, 3, 4).double() * 3 + 1, torch.randn(6, 3).double().softmax(1)
    layer = WeightedBatchNorm(5, 3).double()
    torch.nn.init.normal_(layer.weight)
    torch.nn.init.normal_(layer.bias)
    mixed = 0
    for weight in weights.T[:, :, None, None, None]:
        share = weight / (weight.sum() * 12)
        mean = (share * inputs).sum((0, 2, 3), keepdim=True)
        variance = (share * (inputs - mean) ** 2).sum((0, 2, 3), keepdim=True)
        mixed = mixed + weight * (inputs - mean) / (variance + 1e-5).sqrt()
    torch.testing.assert_close(
        layer(inputs, weights), layer.weight[:, None, None] * mixed + layer.bias[:, None, None]
    )


@pytest.mark.parametrize(
    ("shape", "plain"), [((8, 5), torch.nn.BatchNorm1d), ((8, 5, 2, 3), torch.nn.BatchNorm2d)]
)
def test_one_domain_is_batch_norm(shape, plain):
    inputs = torch.randn(shape)
    torch.testing.assert_close(WeightedBatchNorm(5, 1)(inputs, torch.ones(8, 1)), plain(5)(inputs))


def test_gradients_reach_the_inputs_and_the_weights():
    layer = WeightedBatchNorm(3, 2).double()
    inputs = torch.randn(4, 3, 2, 2, dtype=torch.double, requires_grad=True)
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


def test_each_domain_is_normalized_by_its_own_statistics_at_test_time():
    layer, weights = WeightedBatchNorm(1, 2), torch.eye(2).repeat(256, 1)
    for _ in range(100):
        layer(torch.randn(512, 1) + weights @ torch.tensor([[-4.0], [9.0]]), weights)
    assert layer.eval()(torch.tensor([[-4.0], [9.0]]), torch.eye(2)).abs().max() < 0.1
