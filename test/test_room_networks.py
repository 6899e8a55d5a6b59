"""The paper's networks."""

import pytest
import timm
import torch
from helpers import excerpt, placewise, succeed
from safetensors.torch import save_file
from torch import nn
from torchvision.models import AlexNet

from placewise_core.errors import FileError
from placewise_core.inference.trunk import TrunkFeatures
from placewise_core.ros import topics
from placewise_core.ros.sensors import SensorPublisher
from wbn_place_categorizer.networks.room_network import Design, RoomNetwork
from wbn_place_categorizer.wbn import WeightedBatchNorm


def build(name, normalization="wbn", weights=None):
    design = Design(name, normalization, ["a", "b", "c"], ["one", "two"], False)
    return RoomNetwork(design, design.parts(weights))


def count(module, kind):
    return sum(isinstance(layer, kind) for layer in module.modules())


@pytest.mark.parametrize(
    ("name", "encoded", "convolutions", "dense", "norms"),
    [
        ("alexnet", (4096,), 0, 3, 3),  # fc7, fc8 and the branch; WBN after fc6, fc7 and fc8
        ("resnet10", (256, 14, 14), 3, 2, 3),  # one residual block with its shortcut
        ("amosnet", (3, 256, 256), 8, 3, 7),  # the branch has its own conv2 and conv3
        ("alexnet-scratch", (3, 256, 256), 7, 4, 7),
    ],
)
def test_the_layers_that_train_are_the_papers(name, encoded, convolutions, dense, norms):
    network, images = build(name), torch.rand(3, 3, 336, 448)
    assert [count(network.trainable, kind) for kind in (nn.Conv2d, nn.Linear, WeightedBatchNorm)] == [
        convolutions,
        dense,
        norms,
    ]
    features = network.encoder()(images)
    assert features.shape[1:] == encoded
    network.trainable(features)[0].square().sum().backward()
    assert all(parameter.grad is not None for parameter in network.trainable.parameters())
    assert all(parameter.grad is None for parameter in network.frozen.parameters())
    served = network.eval()(TrunkFeatures(images, None, None, None))
    torch.testing.assert_close(served, network.judge(features))


def test_weights_load_from_a_folder_and_others_are_refused(tmp_path):
    reference = AlexNet().eval()
    torch.save(reference.state_dict(), tmp_path / "alexnet.pth")
    network = build("alexnet", "plain", str(tmp_path))
    assert torch.equal(network.frozen[-1].weight, reference.classifier[1].weight)
    assert count(network, nn.BatchNorm1d) == 0
    with pytest.raises(FileError, match="weights of another network"):
        build("resnet10", weights=str(tmp_path))
    (tmp_path / "alexnet.pth").write_text("damaged")
    with pytest.raises(FileError, match="is damaged"):
        build("alexnet", weights=str(tmp_path))


def test_weights_load_from_the_hub():
    reference = timm.create_model("resnet18.a1_in1k", pretrained=True)
    assert torch.equal(build("resnet18", weights="").frozen[1].weight, reference.conv1.weight)


@pytest.mark.parametrize(
    "choice", [("--preset", "paper", "--steps", 12), ("--network", "amosnet", "--steps", 2)]
)
def test_the_node_serves_a_network_of_the_paper(choice, day, dusk, network, tmp_path):
    (rooms := tmp_path / "rooms").mkdir()
    excerpt(day, range(6), rooms / "bright", poses=False)
    excerpt(dusk, range(6), rooms / "dim", poses=False)
    (pretrained := tmp_path / "pretrained").mkdir()
    save_file(timm.create_model("resnet10t").state_dict(), pretrained / "model.safetensors")
    weights = ("--weights", pretrained) if "paper" in choice else ()
    succeed("rooms", "train", rooms, *choice, *weights, "--batch", 6, "-o", tmp_path / "rooms.model")
    network.start("wbn_place_categorizer", room_model=tmp_path / "rooms.model")
    sensors, heard = SensorPublisher(network.probe), network.heard[topics.CATEGORY]
    network.probe.create_timer(
        0.2, lambda: sensors.publish_picture(network.probe.get_clock().now().to_msg(), day[0])
    )
    network.wait(lambda: heard)
    assert (heard[0].classes, heard[0].domains) == (["bright", "dim"], ["latent_1", "latent_2"])
    assert sum(heard[0].probabilities) == pytest.approx(1, abs=1e-3)
    assert sum(heard[0].domain_weights) == pytest.approx(1, abs=1e-3)


def test_the_paper_preset_refuses_the_default_network(day):
    assert (
        "is not a network of the paper" in placewise("rooms", "predict", day.path, "--preset", "paper").stderr
    )
