"""SPED: a folder for each camera, which is the class. The month is the domain."""

import re
from pathlib import Path

from placewise_core.errors import FileError
from placewise_core.images import list_images, subfolders
from wbn_place_categorizer.data.pictures import Picture

DATE = re.compile(r"(?<!\d)\d{4}-?(0[1-9]|1[0-2])-?[0-3]\d(?!\d)")


def read_cameras(root: Path) -> list[Picture]:
    """Domains are the months' numbers, such as 02."""
    pictures = []
    for camera in subfolders(root):
        for path in list_images(camera):
            if not (date := DATE.search(path.stem)):
                raise FileError(path, "has no date in its name; expected yyyymmdd_HHMMSS")
            pictures.append(Picture(path, f"camera_{camera.name}", date[1]))
    if not pictures:
        raise FileError(root, "holds no CAMERA/IMAGE files")
    return pictures
