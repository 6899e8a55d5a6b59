"""A user's folders: DOMAIN/CLASS/IMAGE, CLASS/IMAGE, COLD sequences or VPC homes."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from placewise_core.errors import FileError
from placewise_core.images import list_images, subfolders
from wbn_place_categorizer.data import cold, vpc
from wbn_place_categorizer.data.pictures import UNKNOWN, Picture, class_name


def read_pictures(
    folders: Sequence[Path], classes: Sequence[str] | None = None, unknown: Collection[str] = ()
) -> list[Picture]:
    """With `classes`, others are left out. Those in `unknown` become examples of unfamiliar places."""
    domains = [domain for folder in folders for domain in _domains(folder)]
    names = [domain.resolve().name for domain in domains]
    pictures = []
    for domain, name in zip(domains, names, strict=True):
        reader = _reader(domain) or _class_pictures
        found = reader(domain, name if names.count(name) == 1 else str(domain))
        found = [p._replace(kind=UNKNOWN) if p.kind in unknown else p for p in found]
        if not (wanted := [p for p in found if classes is None or p.kind in (*classes, UNKNOWN)]):
            among = f" for any of {', '.join(classes)}" if classes else ""
            raise FileError(domain, f"holds no CLASS/IMAGE files{among}")
        pictures += wanted
    return pictures


def read_target(folder: Path, classes: Sequence[str]) -> list[Picture]:
    """A domain to adapt to: loose pictures, and any in CLASS folders. Only `classes` keep their labels."""
    pictures = [Picture(path, None, "target") for path in list_images(folder)]
    pictures += [p if p.kind in classes else p._replace(kind=None) for p in _class_pictures(folder, "target")]
    if not pictures:
        raise FileError(folder, "holds no images")
    return pictures


def _class_pictures(folder: Path, domain: str) -> list[Picture]:
    kinds = subfolders(folder)
    return [Picture(path, class_name(kind.name), domain) for kind in kinds for path in list_images(kind)]


def _reader(folder: Path) -> Callable[[Path, str], list[Picture]] | None:
    """For a folder that brings its own labels."""
    if (folder / cold.LABELS).is_file():
        return cold.read_sequence
    return vpc.read_home if (folder / vpc.LABELS).is_file() else None


def _domains(folder: Path) -> list[Path]:
    children = [] if _reader(folder) else subfolders(folder)
    classes = [child for child in children if list_images(child)]
    domains = [child for child in children if any(map(list_images, subfolders(child)))]
    if classes and domains:
        raise FileError(
            folder, f"mixes two layouts: {classes[0].name} holds images and {domains[0].name} folders of them"
        )
    return domains or [folder]
