import json

from helpers import excerpt, succeed

from placewise.arguments.checking import PARTS


def test_bench_times_every_part(day, dusk, tmp_path):
    drives = (excerpt(drive, range(20, 28), tmp_path / drive.name) for drive in (day, dusk))
    succeed(
        "bench", *drives, "--keyframes", 50, "--frames", 4, "--seconds", 2, "--json", tmp_path / "times.json"
    )
    figures = json.loads((tmp_path / "times.json").read_text())
    assert {figure["part"] for figure in figures} == set(PARTS)
    assert all(figure["value"] > 0 for figure in figures if not figure["name"].startswith("idle"))
