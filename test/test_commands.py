import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import excerpt, placewise, read_csv, succeed

from placewise.arguments import rooms as room_options
from placewise.arguments import simulation as sim_options
from placewise_core.images import encode_jpeg
from placewise_core.storage import FileFormat
from placewise_sim.worlds import WORLDS
from placewise_sim.worlds.conditions import CONDITIONS
from pole_nbv_planner.search.rivals import PLANNERS
from wbn_place_categorizer.data.pictures import DEFAULT_CLASSES
from wbn_place_categorizer.protocols.catalogue import PROTOCOLS
from wbn_place_categorizer.training.recipe import RECIPES

LOCATE = ["frame", "stamp", "state", "recording", "keyframe", "x", "y", "yaw", "confidence", "offset_px"]


@pytest.fixture
def drive(dusk, tmp_path):
    return excerpt(dusk, range(20, 32), tmp_path / "drive")


def table(tmp_path, *arguments):
    succeed(*arguments, "--csv", tmp_path / "table.csv")
    return read_csv(tmp_path / "table.csv")


def test_map_build_and_locate(day, dusk, drive, tmp_path):
    path = tmp_path / "new" / "street.map"
    succeed("map", "build", excerpt(day, range(100), tmp_path / "monday"), "-o", path)
    assert "metric map of 100 keyframes" in succeed("map", "info", path)
    rows = table(tmp_path, "locate", path, drive)
    assert list(rows[0]) == [*LOCATE, "reason", "floor"]
    assert [row["frame"] for row in rows] == [f"{n:03}.jpg" for n in range(20, 32)]
    assert (rows[-1]["state"], rows[-1]["recording"]) == ("localized", "monday")
    assert [float(rows[-1][name]) for name in ("x", "y", "yaw")] == pytest.approx(dusk.poses[31], abs=1)


def test_locate_scores_a_drive_with_poses_and_reports_it(map_file, drive, tmp_path):
    (drive / "020.jpg").rename(drive / "020<i>.jpg")
    output = succeed(
        "locate", map_file, drive, "--csv", tmp_path / "table.csv", "--report", tmp_path / "run.html"
    )
    assert "recall: 100.0%" in output
    assert "wrong fixes: 0" in output
    page = (tmp_path / "run.html").read_text()
    assert "020&lt;i&gt;.jpg" in page
    assert page.count("data:image/jpeg") == 12
    assert "wrong fixes: 0" not in succeed(
        "locate", map_file, drive, "--csv", tmp_path / "table.csv", "--tolerance", 0.001
    )


def test_map_add_merges_or_leaves_the_map_alone(day, dusk, tmp_path):
    path = tmp_path / "street.map"
    succeed("map", "build", excerpt(day, range(50), tmp_path / "monday"), "--no-pictures", "-o", path)
    before = path.read_bytes()
    elsewhere = excerpt(dusk, range(130, 150), tmp_path / "elsewhere")
    refusal = placewise("map", "add", path, elsewhere)
    assert refusal.returncode == 1
    assert "elsewhere: only 0 of its keyframes are found on the map" in refusal.stderr
    assert path.read_bytes() == before
    succeed("map", "add", path, excerpt(dusk, range(20, 70), tmp_path / "$evening"))
    succeed("map", "add", path, elsewhere, "--no-align")
    summary = succeed("map", "info", path, "--plot", tmp_path / "map.png")
    assert "recording: $evening, 50 keyframes" in summary
    assert "0.0 MB for pictures" in summary
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")
    assert table(tmp_path, "locate", path, elsewhere)[-1]["recording"] == "elsewhere"


def test_unconnected_folders_make_one_route(day, tmp_path):
    first, second = (excerpt(day, range(n, n + 30, 2), tmp_path / f"from{n}", poses=False) for n in (0, 140))
    assert "separate stretch" in succeed("map", "build", first, second, "-o", tmp_path / "route.map")
    row = table(tmp_path, "locate", tmp_path / "route.map", second)[3]
    assert (row["state"], row["recording"], float(row["x"])) == ("localized", "from140", 18)


def test_a_map_is_read_with_the_preset_that_built_it(drive, map_file, tmp_path):
    succeed("map", "build", drive, "--preset", "paper", "-o", tmp_path / "paper.map")
    assert "preset: paper" in succeed("map", "info", tmp_path / "paper.map")
    assert table(tmp_path, "replay", tmp_path / "paper.map", drive)[-1]["keyframe"] == "031.jpg"
    assert "built with the preset default" in placewise("locate", map_file, drive, "--preset", "paper").stderr


def test_single_frame_has_no_history(map_file, dusk, drive, tmp_path):
    among_others = table(tmp_path, "locate", map_file, drive, "--single-frame")[-1]
    assert among_others == table(tmp_path, "locate", map_file, excerpt(dusk, [31], tmp_path / "one"))[0]


def test_replay_agrees_with_the_separate_commands(map_file, drive, tmp_path):
    replayed = table(tmp_path, "replay", map_file, drive)
    located, rooms = table(tmp_path, "locate", map_file, drive), table(tmp_path, "rooms", "predict", drive)
    poles = table(tmp_path, "poles", "detect", drive)
    assert list(replayed[0]) == [*LOCATE, "category", "poles", "reason", "floor"]
    assert list(rooms[0]) == ["frame", "category", "confidence", *(f"p_{name}" for name in DEFAULT_CLASSES)]
    assert list(poles[0]) == ["frame", "x", "y_top", "y_bottom", "score", "bearing"]
    for row, place, room in zip(replayed, located, rooms, strict=True):
        assert (row["keyframe"], row["category"]) == (place["keyframe"], room["category"])
        assert int(row["poles"]) == sum(
            p["frame"] == row["frame"] and float(p["score"]) >= 0.5 for p in poles
        )


def test_a_street_is_outdoor_a_covered_lens_unknown_and_names_stay_text(day, tmp_path):
    folder = excerpt(day, [10], tmp_path / "views", poses=False)
    (folder / "=1+1.jpg").write_bytes(encode_jpeg(np.zeros((48, 64, 3), np.uint8)))
    rows = table(tmp_path, "rooms", "predict", folder)
    assert [(row["frame"], row["category"]) for row in rows] == [
        ("010.jpg", "outdoor"),
        ("'=1+1.jpg", "unknown"),
    ]


def test_bad_input_gets_one_line_and_loses_nothing(map_file, drive, tmp_path):
    kept, kept_table = shutil.copy(map_file, tmp_path / "kept.map"), tmp_path / "kept"
    kept_table.write_text(",".join(LOCATE))
    (drive / "025.jpg").write_bytes(b"not a picture")
    for name in ("broken.mcap", "broken.mp4"):
        (tmp_path / name).write_bytes(b"nothing of the kind")
    (tmp_path / "empty").mkdir()
    cases = {
        "025.jpg: the image is damaged": ["map", "build", drive, "-o", kept],
        "025.jpg": ["locate", map_file, drive, "--csv", kept_table],
        "kept: is not a Placewise map": ["locate", kept_table, drive],
        "absent: no such file": ["locate", map_file, tmp_path / "absent", "--csv", kept_table],
        "empty: holds no images": ["rooms", "predict", tmp_path / "empty"],
        "broken.mcap: cannot be read as a bag": ["poles", "detect", tmp_path / "broken.mcap"],
        "broken.mp4: is not a video": ["poles", "detect", tmp_path / "broken.mp4"],
        "is a map, not a room model": ["rooms", "predict", drive, "--model", map_file],
        "empty: is a folder": ["map", "build", drive, "-o", tmp_path / "empty"],
        "cuda:99": ["locate", map_file, drive, "--device", "cuda:99"],
    }
    for cause, arguments in cases.items():
        result = placewise(*arguments)
        assert result.returncode == 1
        assert cause in result.stderr
        assert len(result.stderr.splitlines()) == 1
    assert (kept.read_bytes(), kept_table.read_text()) == (map_file.read_bytes(), ",".join(LOCATE))
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize("network", [("--steps", 40), ("--width", 0.05, "--steps", 80)])
def test_poles_train_learns_drawn_poles(day, tmp_path, tmp_path_factory, network):
    model = tmp_path_factory.mktemp("model") / "poles.model"
    (tmp_path / "images").mkdir()
    lines = ["frame,x,y_top,y_bottom"]
    for index in range(8):
        image, x = day[20 * index].image, 40 + 33 * index
        image[40:190, x - 2 : x + 2] = 0
        (tmp_path / "images" / f"{index}.jpg").write_bytes(encode_jpeg(image))
        lines.append(f"{index}.jpg,{x},40,190")
    (tmp_path / "poles.csv").write_text("\n".join(lines))
    succeed("poles", "train", tmp_path, *network, "--batch", 4, "-o", model)
    scored = succeed("poles", "evaluate", tmp_path, "--model", model)
    assert float(scored.split("AP ")[1].split()[0]) > 60


def test_planner_train_and_evaluate(map_file, dusk, tmp_path):
    first, second = (excerpt(dusk, range(n, n + 52), tmp_path / f"from{n}") for n in (0, 100))
    succeed(
        "planner", "train", map_file, first, "--steps", 400, "--dueling", "-o", tmp_path / "planner.model"
    )
    short = ("--episodes", 20, "--seeds", 2)
    saved = succeed("planner", "evaluate", map_file, second, "--model", tmp_path / "planner.model", *short)
    names = [line.split("  ")[0] for line in saved.splitlines()[1:]]
    assert names[:3] == ["Learned", "Heuristics", "Constant (w/ view)"]
    assert names[-3:] == ["Random", "Best constant", "Oracle"]
    anew = ("--train", first, "--steps", 100, "--plot", tmp_path / "cost.svg")
    assert "Learned on the test" in succeed("planner", "evaluate", map_file, second, *short, *anew)
    assert (tmp_path / "cost.svg").stat().st_size > 1000


def test_the_choices_in_the_help_are_the_real_ones():
    for listed, real in (
        (room_options.PROTOCOLS, PROTOCOLS),
        (room_options.NETWORKS, RECIPES),
        (sim_options.PLANNERS, PLANNERS),
        (sim_options.WORLDS, WORLDS),
        (sim_options.CONDITIONS, CONDITIONS),
    ):
        assert set(listed) == set(real)


@pytest.mark.parametrize("command", ["map", "poles"])
def test_a_run_that_is_killed_while_it_saves_leaves_the_earlier_file(drive, tmp_path, command):
    """A limit on file size kills the process in the middle of a write."""
    FileFormat("map" if command == "map" else "pole model", 1).save(kept := tmp_path / "kept", {}, {})
    before, labelled = kept.read_bytes(), tmp_path / "labelled"
    labelled.mkdir()
    (labelled / "images").symlink_to(drive)
    (labelled / "poles.csv").write_text("frame,x,y_top,y_bottom\n020.jpg,50,10,200")
    arguments = ["build", drive] if command == "map" else ["train", labelled, "--steps", 1, "--batch", 2]
    program = """if True:
        import resource, signal
        from placewise.cli import main
        from placewise_core import storage

        def save_file(*arguments, save=storage.save_file):
            signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
            save(*arguments)

        storage.save_file = save_file
        main()
    """
    result = subprocess.run([sys.executable, "-c", program, command, *map(str, arguments), "-o", kept])
    assert result.returncode == -signal.SIGXFSZ
    assert kept.read_bytes() == before


def test_the_version_is_that_of_every_manifest():
    version = succeed("--version").split()[1]
    root = Path(__file__).parent.parent
    for manifest in (root / "pyproject.toml", *root.glob("src/*/package.xml"), *root.glob("src/*/setup.py")):
        assert re.search(rf"version\W+{version}\W", manifest.read_text()), manifest
