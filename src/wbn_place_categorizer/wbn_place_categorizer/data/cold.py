"""The labelled pictures of a COLD sequence."""

from pathlib import Path

from placewise_core.errors import FileError
from placewise_core.recordings.cold import COLD_IMAGES, LABELS, read_rooms
from wbn_place_categorizer.data.pictures import Picture


def read_sequence(folder: Path, domain: str) -> list[Picture]:
    """The labelled frames that the folder has."""
    present = {path.name: path for path in (folder / COLD_IMAGES).iterdir()}
    rooms = read_rooms(folder)
    if not (pictures := [Picture(present[name], rooms[name], domain) for name in rooms if name in present]):
        raise FileError(folder / LABELS, f"names none of the files in {COLD_IMAGES}")
    return pictures
