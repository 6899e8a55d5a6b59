import os
import signal
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import PLACEWISE, excerpt, placewise, read_csv, succeed
from torch import nn

from placewise_core.errors import FileError
from wbn_place_categorizer.categorizer import ROOM_MODEL
from wbn_place_categorizer.data.folders import read_pictures, read_target
from wbn_place_categorizer.data.pictures import UNLABELLED, RoomImages
from wbn_place_categorizer.networks.parts import Parts
from wbn_place_categorizer.networks.room_network import Trainable
from wbn_place_categorizer.training.loop import Lessons, fit, rate_factor
from wbn_place_categorizer.training.ranks import Rank
from wbn_place_categorizer.training.recipe import RECIPES, Recipe
from wbn_place_categorizer.training.samples import Encoded


def shifted_domains(count=600):
    """The class shows in feature 0, but each domain shifts it by more than the classes differ."""
    random = np.random.default_rng(0)
    labels, sources = random.integers(2, size=(2, count))
    features = (
        random.normal(0, 0.2, (count, 4)) + np.outer(labels, [1, 0, 0, 0]) + np.outer(sources, [3, 1, -1, 0])
    )
    return features.astype(np.float32), labels, sources


def trained(tmp_path, normalization, features, labels, sources):
    torch.manual_seed(0)
    first_feature = nn.Linear(4, 1, bias=False).requires_grad_(False)
    first_feature.weight.copy_(torch.eye(1, 4))
    body = nn.Sequential(first_feature, nn.BatchNorm1d(1))
    model = Trainable(Parts(nn.Identity(), nn.Identity(), 4, body, nn.Linear(1, 2)), normalization, 2)
    recipe = Recipe(
        normalization=normalization,
        steps=300,
        learning_rate=0.03,
        classifier_rate=0.03,
        weight_decay=0,
        noise=0,
    )
    fit(model, Lessons(Encoded(features, "cpu"), labels, sources), recipe, Rank(), tmp_path / normalization)
    return [logits.argmax(1).numpy() for logits in model(torch.from_numpy(features))]


def test_wbn_recovers_domains_without_their_labels(tmp_path):
    features, labels, sources = shifted_domains()
    classes, domains = trained(tmp_path, "wbn", features, labels, 0 * sources)
    assert max(np.mean(domains == sources), np.mean(domains != sources)) > 0.95
    assert np.mean(classes == labels) > 0.95
    assert np.mean(trained(tmp_path, "bn", features, labels, sources)[0] == labels) < 0.8


def test_wbn_star_predicts_the_domains_it_was_told(tmp_path):
    features, labels, sources = shifted_domains()
    classes, domains = trained(tmp_path, "wbn-star", features, labels, sources)
    assert np.mean(domains == sources) > 0.99
    assert np.mean(classes == labels) > 0.95


@pytest.mark.parametrize("labelled_classes", [0, 1])
def test_da_bn_aligns_a_target_that_lacks_labels(tmp_path, labelled_classes):
    features, labels, sources = shifted_domains()
    partly = np.where((sources == 1) & (labels >= labelled_classes), UNLABELLED, labels)
    classes, _ = trained(tmp_path, "da-bn", features, partly, sources)
    assert np.mean((classes == labels)[sources == 1]) > 0.95


def test_the_papers_rate_drops_tenfold_after_nine_tenths():
    assert [rate_factor(RECIPES["alexnet"], step) for step in (0, 899, 900, 999)] == [1, 1, 0.1, 0.1]


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def test_both_layouts_and_their_mixture(tmp_path):
    touch(
        tmp_path,
        "a/Living Room/1.JPG",
        "a/.thumbs/1.jpg",
        "b/living-room/1.png",
        "b/attic/1.png",
        "__MACOSX/a/x/1.jpg",
    )
    data = RoomImages.of(read_pictures([tmp_path]))
    assert (data.classes, data.domains, len(data)) == (["attic", "living_room"], ["a", "b"], 3)
    assert RoomImages.of(read_pictures([tmp_path / "b"], unknown=["attic"])).labels.tolist() == [1, 0]
    touch(tmp_path, "b/loose.png")
    assert [p.kind for p in read_target(tmp_path / "b", ["attic"])] == [None, "attic", None]
    with pytest.raises(FileError, match="mixes two layouts"):
        read_pictures([tmp_path])


def test_validation_takes_whole_scenes_from_the_end(tmp_path):
    touch(tmp_path, *(f"hall/scene{scene}__{frame}.jpg" for scene in range(10) for frame in range(3)))
    training, validation = RoomImages.of(read_pictures([tmp_path])).split(0.2)
    assert {picture.scene for picture in validation.pictures} == {"scene8", "scene9"}
    assert len(training) == 24


@pytest.fixture(scope="module")
def streets(day, dusk, tmp_path_factory):
    root = tmp_path_factory.mktemp("streets")
    for domain, start, end in (("known/north", 0, 80), ("known/$outh$", 80, 160), ("west", 164, 190)):
        (root / domain).mkdir(parents=True)
        excerpt(day, range(start, end, 8), root / domain / "Bright Street", poses=False)
        excerpt(dusk, range(start, end, 8), root / domain / "dim-street", poses=False)
    return root


def accuracy(streets, model):
    return float(succeed("rooms", "evaluate", streets / "west", "--model", model).split()[-1])


def test_a_killed_run_resumes_to_the_same_model(streets, tmp_path):
    arguments = [
        "rooms",
        "train",
        streets / "known",
        "--steps",
        300,
        "--batch",
        8,
        "--cache",
        streets / "cache",
    ]
    model = tmp_path / "resumed"
    ROOM_MODEL.save(model, {}, {"earlier": "work"})
    with subprocess.Popen([*PLACEWISE, *map(str, arguments), "-o", model]) as process:
        while process.poll() is None and not list((streets / "cache").glob("checkpoint-*")):
            time.sleep(0.01)
        process.send_signal(signal.SIGKILL)
    assert ROOM_MODEL.details(model) == {"earlier": "work"}
    resumed = placewise(*arguments, "-o", model)
    assert "resuming at step" in resumed.stderr
    assert "true \\ predicted" in resumed.stdout
    assert (tmp_path / "resumed.png").read_bytes().startswith(b"\x89PNG")
    succeed(*arguments, "-o", tmp_path / "unbroken")
    assert model.read_bytes() == (tmp_path / "unbroken").read_bytes()

    succeed(
        "rooms", "predict", streets / "west" / "dim-street", "--model", model, "--csv", tmp_path / "table.csv"
    )
    row = read_csv(tmp_path / "table.csv")[0]
    assert row["category"] == "dim_street"
    assert "p_bright_street" in row


def test_two_ranks_train_one_model(streets, tmp_path):
    torchrun = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node",
        "2",
        "--master-addr",
        "127.0.0.1",
    ]
    arguments = [
        "rooms",
        "train",
        streets / "known",
        "--steps",
        "80",
        "--views",
        "1",
        "-o",
        tmp_path / "model",
    ]
    result = subprocess.run(
        [
            *torchrun,
            "--master-port",
            str(20000 + os.getpid() % 9000),
            "-m",
            "placewise",
            *arguments,
            "--normalization",
            "wbn-star",
        ],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
        capture_output=True,
        text=True,
        timeout=400,
    )
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("mean over classes") == 1
    assert ROOM_MODEL.details(tmp_path / "model")["design"]["domains"] == ["$outh$", "north"]
    assert accuracy(streets, tmp_path / "model") > 90
    assert not list(tmp_path.glob(".*"))


def test_a_target_is_adapted_to_and_never_validated_on(streets, tmp_path):
    target, model = streets / "known" / "north", tmp_path / "model"
    output = succeed(
        "rooms",
        "train",
        streets / "known" / "$outh$",
        "--target",
        target,
        "--steps",
        5,
        "--cache",
        streets / "cache",
        "-o",
        model,
    )
    assert "with da-bn, from 40 pictures" in output
    assert "validation, on 2 of them" in output
    assert ROOM_MODEL.details(model)["design"]["domains"][-1] == "target"


def test_the_teachers_opinion_takes_its_share_of_the_target(tmp_path):
    model = Trainable(Parts(nn.Identity(), nn.Identity(), 1, nn.Identity(), nn.Linear(1, 2)), "plain", 1)
    zeros = np.zeros(8, int)
    lessons = Lessons(
        Encoded(np.ones((8, 1), "f"), "cpu"), zeros, zeros, np.tile(np.float32([-9, 9]), (8, 1))
    )
    recipe = replace(
        Recipe(steps=200, classifier_rate=0.05, weight_decay=0),
        normalization="plain",
        teacher_share=0.7,
        imitation=0,
    )
    fit(model, lessons, recipe, Rank(), tmp_path / "checkpoint")
    assert model(torch.ones(1, 1))[0].softmax(1)[0].tolist() == pytest.approx([0.3, 0.7], abs=0.02)
