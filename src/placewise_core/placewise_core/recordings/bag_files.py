"""Finds and opens the files of a bag."""

import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from placewise_core.errors import FileError, PlacewiseError

BAG_SUFFIXES = {".bag", ".db3", ".mcap"}


def bag_parts(path: Path) -> list[Path]:
    """Empty if it is no bag. A recorder that was killed leaves its files without `metadata.yaml`."""
    if (path / "metadata.yaml").is_file():
        return [path]
    files = [file for file in path.iterdir() if file.stem.startswith(path.name)] if path.is_dir() else [path]
    return [file for file in files if file.suffix.lower() in BAG_SUFFIXES]


@contextmanager
def reading(path: Path) -> Iterator[Any]:
    from rosbags.highlevel import AnyReader  # slow to import

    from placewise_core.serializing import TYPES

    try:
        with tempfile.TemporaryDirectory() as links:
            # rosbags goes by the extension, in lower case. A folder may have any.
            parts = {
                Path(links, f"{number}{part.suffix.lower() * part.is_file()}"): part.absolute()
                for number, part in enumerate(bag_parts(path))
            }
            for link, part in parts.items():
                link.symlink_to(part)
            with AnyReader(list(parts), default_typestore=TYPES) as reader:
                yield reader
    except PlacewiseError:
        raise
    except Exception as error:  # each storage and compression has errors of its own
        cause = " ".join(str(error).split()).rstrip(".")
        raise FileError(
            path,
            f"cannot be read as a bag: {cause}. If it was cut short, `mcap recover` or a reindex may help",
        ) from error


def read_raw(reader: Any, topics: Collection[str | None]) -> Iterator[tuple[Any, int, bytes]]:
    """The connection, the time of recording in nanoseconds, and the serialized message."""
    connections = [connection for connection in reader.connections if connection.topic in topics]
    return reader.messages(connections) if connections else iter(())
