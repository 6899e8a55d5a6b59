import numpy as np
import pytest

from placewise_core.drafts import replacing
from placewise_core.errors import FileError
from placewise_core.storage import FileFormat

MAP = FileFormat("map", 1)


def test_arrays_and_details_come_back(tmp_path):
    transposed = np.arange(6).reshape(2, 3).T
    MAP.save(tmp_path / "file", {"values": transposed}, {"name": "Küche"})
    arrays, details = MAP.load(tmp_path / "file")
    assert (arrays["values"] == transposed).all()
    assert details == {"name": "Küche"}


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "file") as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_other_kinds_versions_trunks_and_damage_are_named(tmp_path):
    path = tmp_path / "file"
    MAP.save(path, {"values": np.ones(100)}, {})
    with pytest.raises(FileError, match="is a map, not a pole model"):
        FileFormat("pole model", 1).load(path)
    with pytest.raises(FileError, match="has format 1"):
        FileFormat("map", 2).load(path)
    MAP.save(path, {"values": np.ones(100)}, {}, trunk="another")
    with pytest.raises(FileError, match="trunk another"):
        MAP.load(path)
    path.write_bytes(path.read_bytes()[:-10])
    with pytest.raises(FileError, match="damaged"):
        MAP.load(path)
