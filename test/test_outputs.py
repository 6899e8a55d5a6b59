"""No command destroys a file that it was not meant to replace."""

import argparse
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from helpers import PLACEWISE, excerpt, placewise, succeed

from placewise import cli
from placewise.arguments import build_parser

PATH_NAMES = {"FILE", "FOLDER", "MAP", "MODEL", "RECORDING"}
PRECIOUS = "1.0 0 0 0 0 0 0 1\0"


def commands(parser=None, words=()):
    """Each command's words, with its arguments."""
    parser = parser or build_parser()
    own = [action for action in parser._actions if not isinstance(action, argparse._SubParsersAction)]
    if parser.get_default("handler"):
        yield words, own
    for group in set(parser._actions) - set(own):
        for name, inner in group.choices.items():
            yield from commands(inner, (*words, name))


def role(action):
    """As the type of the argument declares it."""
    try:
        return type(action.type("1")).__name__ if action.type else ""
    except argparse.ArgumentTypeError:
        return ""


def is_output(action):
    return role(action) == "Output" or action.dest in ("output", "csv", "report", "plot", "json", "cache")


OUTPUTS = [
    (words, actions, action) for words, actions in commands() for action in actions if is_output(action)
]


def refusal(monkeypatch, words, actions, **values):
    """Runs the command with these values, and with any for the other arguments that it needs."""
    arguments = []
    for action in actions:
        if action.dest in values or action.required:
            value = values.get(action.dest) or (action.choices or [f"other-{action.dest}"])[0]
            arguments += [*action.option_strings[:1], str(value)]
    monkeypatch.setattr(sys, "argv", ["placewise", *words, *arguments])
    monkeypatch.setattr(
        cli.importlib, "import_module", lambda name: pytest.fail(f"{arguments} reached {name}")
    )
    monkeypatch.setattr(cli.signal, "signal", lambda *_: None)
    with pytest.raises(SystemExit) as ending:
        cli.main()
    monkeypatch.undo()
    return str(ending.value)


def test_every_path_on_the_command_line_is_declared_an_input_or_an_output():
    for words, actions in commands():
        for action in actions:
            is_path = (
                action.metavar in PATH_NAMES or "Path" in role(action) or isinstance(action.default, Path)
            )
            assert not is_path or role(action) in ("Input", "Output"), (words, action.dest)
    assert len(OUTPUTS) >= 25


@pytest.mark.parametrize(
    ("words", "actions", "output"),
    OUTPUTS,
    ids=[" ".join([*words, action.dest]) for words, _, action in OUTPUTS],
)
def test_an_output_is_never_an_input_inside_one_or_a_file_of_another_kind(
    words, actions, output, tmp_path, monkeypatch
):
    (folder := tmp_path / "drive").mkdir()
    (tmp_path / "link").symlink_to(folder)
    (precious := folder / "poses.png").write_text(PRECIOUS)
    others = {action.dest: tmp_path / f"{action.dest}.svg" for action in actions if is_output(action)}
    assert str(precious) in refusal(monkeypatch, words, actions, **others | {output.dest: precious})
    for source in (action.dest for action in actions if role(action) == "Input"):
        for path in (folder, folder / "new.png", tmp_path / "link" / "deep" / "new.png"):
            given = others | {source: folder, output.dest: path}
            assert str(path) in refusal(monkeypatch, words, actions, **given)
    assert sorted(tmp_path.rglob("*")) == [folder, precious, tmp_path / "link"]
    assert precious.read_text() == PRECIOUS


def test_a_command_replaces_only_what_it_wrote_before(map_file, day, tmp_path):
    drive = excerpt(day, range(20, 23), tmp_path / "drive")
    succeed("bag", "convert", drive, "-o", tmp_path / "bag")
    (tmp_path / "out.csv").touch()
    for _ in range(2):
        succeed("locate", map_file, drive, "--csv", tmp_path / "out.csv", "--report", tmp_path / "out.html")
        succeed("map", "build", drive, "-o", tmp_path / "out.map")
        for kind in ("png", "svg", "pdf"):
            succeed("map", "info", tmp_path / "out.map", "--plot", tmp_path / f"out.{kind}")
    (tmp_path / "demo").mkdir()
    (tmp_path / "demo" / "report.html").write_text("<!doctype html><title>Ours</title>")
    for cause, arguments in {
        "not a Placewise map": ["map", "build", drive, "-o", tmp_path / "bag" / "bag.mcap"],
        "not a Placewise table": ["locate", map_file, tmp_path / "bag", "--csv", drive / "poses.txt"],
        "not a Placewise pole model": ["poles", "train", drive, "-o", tmp_path / "out.map"],
        "not a Placewise report": ["demo", "-o", tmp_path / "demo"],
        "other output": ["locate", map_file, drive, "--csv", tmp_path / "x", "--report", tmp_path / "x"],
    }.items():
        assert cause in placewise(*arguments).stderr


def test_of_two_commands_that_change_one_map_none_is_lost(day, dusk, tmp_path):
    succeed("map", "build", excerpt(day, range(20), tmp_path / "first"), "-o", path := tmp_path / "site.map")
    drives = [excerpt(dusk, range(start, start + 30), tmp_path / f"from{start}") for start in (40, 100)]
    runs = [
        subprocess.Popen(
            [*PLACEWISE, "map", "add", path, drive, "--no-align"], stderr=subprocess.PIPE, text=True
        )
        for drive in drives
    ]
    errors, summary = [run.communicate()[1] for run in runs], succeed("map", "info", path)
    assert 0 in [run.returncode for run in runs]
    for drive, run, error in zip(drives, runs, errors, strict=True):
        assert drive.name in summary if run.returncode == 0 else "another command is writing it" in error


def with_little_room():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))


@pytest.mark.parametrize(
    "command",
    [["bag", "convert"], ["bag", "convert", "--storage", "sqlite3"], ["map", "build"]],
    ids=" ".join,
)
def test_a_full_disk_gets_one_line_with_the_outputs_name(command, day, lookout, tmp_path):
    drive = excerpt(day, range(20), tmp_path / "drive")
    result = subprocess.run(
        [*PLACEWISE, *command, drive, "-o", tmp_path / "result"],
        capture_output=True,
        text=True,
        preexec_fn=with_little_room,
    )
    (line,) = result.stderr.splitlines()
    assert line.startswith(f"placewise: {tmp_path / 'result'}: cannot be written")
    assert list(tmp_path.iterdir()) == [drive]


def test_the_next_run_clears_what_a_killed_one_left(day, tmp_path):
    killed = subprocess.Popen([*PLACEWISE, "bag", "convert", day.path, "-o", tmp_path / "bag"])
    while not any(tmp_path.glob(".*/**/*.mcap")):
        time.sleep(0.005)
    killed.kill()
    killed.wait()
    succeed("bag", "convert", excerpt(day, range(2), tmp_path / "drive"), "-o", tmp_path / "other")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["drive", "other"]
