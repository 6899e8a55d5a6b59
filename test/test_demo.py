import re

from helpers import placewise, succeed


def test_the_demo_moves_finds_the_robot_and_reports(tmp_path):
    output = succeed("demo", "--seed", 0, "-o", tmp_path)
    assert re.search(r"0\.0 m: \w+, searching", output)
    true, estimated = (list(map(float, pair)) for pair in re.findall(r"x (\S+) m, y (\S+) m", output))
    assert abs(complex(*true) - complex(*estimated)) <= 1
    page = (tmp_path / "report.html").read_text()
    assert "After move 1" in page
    sources = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert len(sources) >= 6
    assert all(source.startswith("data:") for source in sources)


def test_the_demo_refuses_a_start_beyond_the_drive(tmp_path):
    result = placewise("demo", "--start", 5000, "-o", tmp_path)
    assert result.returncode == 1
    assert "--start" in result.stderr
