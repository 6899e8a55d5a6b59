"""Finds the files of a bag."""

import re
from pathlib import Path

import yaml
from natsort import natsorted

from placewise_core.errors import FileError
from placewise_core.images import list_images

METADATA = "metadata.yaml"
# rosbag2 numbers the parts of a split bag, and ROS 1 marks the file that it is writing.
PART = re.compile(r"(?P<bag>[^.].*?)(_\d+)?\.(?P<storage>bag|db3|mcap)(\.active)?(?P<zstd>\.zstd?)?", re.I)


def bag_parts(path: Path) -> list[Path]:
    """In order, with any that the metadata lists in vain. Empty if it is no bag.

    A recorder that was killed leaves no metadata, and a renamed folder no longer names its files.
    """
    if not path.is_dir():
        return [path] if PART.fullmatch(path.name) else []
    bags: dict[str, list[Path]] = {}
    for file in path.iterdir():
        if (name := PART.fullmatch(file.name)) and file.is_file():
            bags.setdefault(name["bag"], []).append(file)
    listed = _listed_parts(path)
    own = {name["bag"] for file in listed if (name := PART.fullmatch(file.name))} & set(bags)
    own = own or {name for name in bags if name.startswith(path.resolve().name)}
    if not own and not (path / METADATA).is_file() and list_images(path):
        return []
    if not own and len(bags) > 1:
        raise FileError(path, f"holds several bags; name one of: {', '.join(natsorted(bags))}")
    files = {file for name in own or bags for file in bags[name]}
    # A recorder that was killed while it compressed a part leaves the whole original too.
    parts = {_uncompressed(file): file for file in [*listed * bool(own or not bags), *sorted(files)[::-1]]}
    return [parts[name] for name in natsorted(parts)]


def storage_of(part: Path) -> tuple[str, bool]:
    """`bag`, `db3` or `mcap`, and whether the file is compressed as a whole."""
    name = PART.fullmatch(part.name)
    assert name
    return name["storage"].lower(), bool(name["zstd"])


def _uncompressed(part: Path) -> str:
    return part.stem if storage_of(part)[1] else part.name


def _listed_parts(folder: Path) -> list[Path]:
    try:
        metadata = yaml.load((folder / METADATA).read_bytes(), yaml.BaseLoader)
        names = [Path(name).name for name in metadata["rosbag2_bagfile_information"]["relative_file_paths"]]
    except (FileNotFoundError, KeyError, TypeError, yaml.YAMLError):
        return []
    return [folder / name for name in names if PART.fullmatch(name)]
