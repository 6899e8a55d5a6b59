"""COLD, VPC and SPED. PLACEWISE_FORMATS may name a folder with their real label files, in cold/ and vpc/."""

import os
import shutil
from collections import Counter
from pathlib import Path

import pytest
from helpers import placewise, succeed

from placewise_core.errors import FileError
from placewise_core.recordings import cold
from wbn_place_categorizer.data import vpc
from wbn_place_categorizer.data.folders import read_pictures
from wbn_place_categorizer.protocols.catalogue import AVERAGE, PROTOCOLS

FORMATS = Path(os.environ.get("PLACEWISE_FORMATS", ""))
needs_real_labels = pytest.mark.skipif(not FORMATS.name, reason="PLACEWISE_FORMATS is not set")
LABS = ("COLD-Freiburg", "ljubljana", "saarbruecken")
SEQUENCES = ("seq1_cloudy1", "seq1_night1", "seq1_sunny1")


def cold_sequence(folder, day):
    (folder / "localization").mkdir(parents=True)
    (folder / "std_cam").mkdir()
    rows = []
    for number, room in enumerate(["CR-A", "PA", "TL-A", "2PO1-A", "1PO-B", "KT-B"] * 2):
        shutil.copy(day.images[number % 6 * 30], folder / "std_cam" / f"t{number}.5_x0.1_y-2_a0.jpeg")
        rows.append(f"t{number}.5_x0.1_y-2_a0.jpeg {room}\r\n")
    (folder / cold.LABELS).write_text("\ufeff" + "".join(rows) + "\r\n")


@pytest.fixture(scope="module")
def cold_root(day, tmp_path_factory):
    root = tmp_path_factory.mktemp("cold")
    for lab in LABS:
        own = (
            ("seq1_cloudy2", "seq1_night1", "seq2_night1", "part_b/seq3_sunny1")
            if "saar" in lab
            else SEQUENCES
        )
        for sequence in own:
            cold_sequence(root / lab / sequence, day)
    return root


def domains(pictures):
    return sorted({picture.domain for picture in pictures})


@pytest.mark.parametrize(
    ("name", "count", "example", "sources"),
    [
        ("cold-lighting", 9, "Lj.N", ["Lj.C", "Lj.S"]),
        ("cold-laboratory", 9, "Sa.S", ["Fr.S", "Lj.S"]),
        ("cold-both", 27, "Fr.N + Lj.S to Sa.C", ["Fr.N", "Lj.S"]),
    ],
)
def test_cold_experiments_keep_their_target_unseen(cold_root, name, count, example, sources):
    experiments = {each.name: each for each in PROTOCOLS[name].experiments(cold_root)}
    assert len(experiments) == count
    assert domains(experiments[example].training) == sources
    assert domains(experiments[example].test) == [example[-4:]]
    assert Counter(p.kind for p in experiments[example].test) == {
        "corridor": 2,
        "printer_area": 2,
        "bathroom": 2,
        "office": 4,
    }


def test_adaptation_hides_labels_and_tests_on_the_rest(cold_root):
    experiments = list(PROTOCOLS["cold-adaptation"].experiments(cold_root))
    assert len(experiments) == 8 * 5 * 15
    last = experiments[-1]
    assert last.name == "Sa.N to Lj.S, 1 labelled"
    assert "seq2_night1" in str(last.training[0].path)
    assert {picture.kind for picture in last.training if picture.domain == "Lj.S"} == {None, "office"}
    assert not {picture.path for picture in last.training} & {picture.path for picture in last.test}


def test_the_papers_averages_agree_with_its_rows():
    for protocol in PROTOCOLS.values():
        for key in protocol.rows if AVERAGE in protocol.columns else ():
            *row, average = protocol.published(*key).values()
            assert sum(row) / len(row) == pytest.approx(
                average, abs=0.21
            )  # its ResNet WBN* on VPC is 0.2 off


def test_a_protocol_prints_the_papers_figure_beside_its_own(cold_root):
    output = succeed(
        "rooms", "protocol", "cold-lighting", cold_root, "--preset", "default", "--steps", 15, "--views", 1
    )
    rows = {line.split()[0]: line.split()[1:] for line in output.splitlines()}
    assert rows["Fr.C"] == ["100.0", "97.7", "100.0", "98.1", "100.0", "97.9"]
    assert rows["average"][1::2] == ["77.1", "79.4", "80.0"]


def test_sped_goes_from_month_to_month(day, tmp_path):
    for camera, names in {
        "7": ("20140203_120000", "20140811_010203"),
        "12": ("20140228_235959", "20140801_000000"),
        "13": ("20140201_000000",),
    }.items():
        (tmp_path / camera).mkdir()
        for name in names:
            shutil.copy(day.images[int(camera)], tmp_path / camera / f"{name}.jpg")
    first, second = PROTOCOLS["sped"].experiments(tmp_path)
    assert (first.name, domains(first.training), domains(first.test)) == (
        "February to August",
        ["02"],
        ["08"],
    )
    assert [picture.kind for picture in second.training] == ["camera_7", "camera_12"]
    tiny = ("--network", "amosnet", "--normalization", "wbn", "--steps", 1, "--batch", 2)
    assert "86.1" in succeed("rooms", "protocol", "sped", tmp_path, *tiny)
    (tmp_path / "7" / "copy.jpg").touch()
    assert "copy.jpg: has no date" in placewise("rooms", "protocol", "sped", tmp_path).stderr


def test_vpc_leaves_one_home_out(tmp_path):
    for home in ("Home1", "Home2", "Home3"):
        (tmp_path / home / "0").mkdir(parents=True)
        for frame in range(1, 7):
            (tmp_path / home / "0" / f"{frame:08}.jpg").touch()
        rows = "0/\n6\n1 2 kitchen\n3\t3 transition\n4 4 closet\n5 6 bedroom\n-1 -1 end\n-1  -1 end\nNOTE"
        (tmp_path / home / vpc.LABELS).write_text(rows)
    _, second, _ = PROTOCOLS["vpc"].experiments(tmp_path)
    assert (second.name, domains(second.training)) == ("H2", ["Home1", "Home3"])
    assert [(int(p.path.stem), p.kind) for p in second.test] == [
        (1, "kitchen"),
        (2, "kitchen"),
        (5, "bedroom"),
        (6, "bedroom"),
    ]
    (tmp_path / "Home1" / vpc.LABELS).write_text("0/\n6\n1 2 kitchen\n")
    with pytest.raises(FileError, match="cut short"):
        vpc.read_home(tmp_path / "Home1", "")


@needs_real_labels
def test_the_real_cold_labels(tmp_path):
    shutil.copytree(FORMATS / "cold", tmp_path / "cold")
    sequences = [labels.parents[1] for labels in sorted(tmp_path.glob("cold/*/*/localization/places.lst"))]
    for folder in sequences:
        folder.chmod(0o755)
        (folder / "std_cam").mkdir()
        names = (folder / cold.LABELS).read_text().split()[::2]
        for name in names:
            (folder / "std_cam" / name).touch()
        assert len(read_pictures([folder])) == len(names)
    assert {picture.kind for picture in read_pictures(sequences)} == set(cold.ROOMS.values())
    experiments = {each.name: each for each in PROTOCOLS["cold-laboratory"].experiments(tmp_path / "cold")}
    assert list(experiments) == ["Fr.C", "Lj.C", "Sa.C"]
    assert Counter(p.kind for p in experiments["Fr.C"].test) == {
        "corridor": 741,
        "printer_area": 202,
        "bathroom": 206,
        "office": 157,
    }


@needs_real_labels
def test_the_real_vpc_labels(tmp_path):
    for labels in FORMATS.glob(f"vpc/*/{vpc.LABELS}"):
        for floor, stretches in vpc.read_floors(labels).items():
            (folder := tmp_path / labels.parent.name / floor).mkdir(parents=True)
            for frame in range(1, stretches[-1].frames.stop, 10):
                (folder / f"{frame:08}.jpg").touch()
        shutil.copy(labels, tmp_path / labels.parent.name)
    experiments = list(PROTOCOLS["vpc"].experiments(tmp_path))
    assert [each.name for each in experiments] == ["H1", "H2", "H3", "H4", "H5", "H6"]
    assert all(len({picture.kind for picture in each.test}) == 5 for each in experiments)
    assert sum(p.kind == "living_room" for p in experiments[5].test) == 59
