"""Checks and locks every output of a command before any work, so that a slip of the hand loses nothing."""

import os
import re
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from placewise.arguments.paths import Input, Kind, Output
from placewise_core.drafts import check_writable, claiming, is_stream, naming_full_disk
from placewise_core.errors import FileError

PLOT_FORMATS = ("png", "svg", "pdf")
SAMPLED_BYTES = 4096  # from each end of a file
# How Placewise's own files look. Maps and models name their kind in their header.
SIGNATURES = {
    Kind.TABLE: rb"\A\W*frame\W+(stamp\W+state|category\W+confidence|x\W+y_top\W+y_bottom\W+score)\b",
    Kind.TRAJECTORY: rb"\A# stamp x y z qx qy qz qw, as localized by Placewise\s",
    Kind.REPORT: rb"\A<!doctype html>.* - Placewise</title>",
    Kind.PLOT: rb"Matplotlib",
    Kind.FIGURES: rb'\A(\[\]|\[\s*\{\s*"part":|\{\s*"\w+": \{\s*"episodes":)',
    Kind.ANIMATION: rb"\AGIF8",
    Kind.LOG: rb"\A[^\0]*\Z",
}
FOLDERS = (Kind.WORLD, Kind.CACHE)


@contextmanager
def guarded(options: Namespace) -> Iterator[Namespace]:
    """Gives the options with plain paths, and keeps other commands off the outputs until the block ends."""
    if options.fill_defaults:
        options.fill_defaults(options)
    inputs = [(name, Path(given.value)) for name, given in _values(options) if isinstance(given, Input)]
    outputs: dict[Path, Kind] = {}
    for name, given in _values(options):
        if not isinstance(given, Output):
            continue
        for path, kind in given.files(options).items():
            if not is_stream(path):
                _check_apart(path, inputs, given.updates)
                if any(_is_within(path, other) and _is_within(other, path) for other in outputs):
                    raise FileError(path, "is also this command's other output; name another file to write")
            _check_replaceable(path, kind, name)
            outputs[path] = kind
    with ExitStack() as stack:
        for path, kind in outputs.items() if _writes_outputs() else ():
            if kind != Kind.CACHE and not is_stream(path):
                stack.enter_context(claiming(path))
        if outputs:
            stack.enter_context(naming_full_disk(next(iter(outputs))))
        yield Namespace(**{name: _plain(value) for name, value in vars(options).items()})


def _values(options: Namespace) -> Iterator[tuple[str, object]]:
    for name, value in vars(options).items():
        for each in value if isinstance(value, list) else [value]:
            yield name, each


def _plain(value: object) -> object:
    if isinstance(value, list):
        return [_plain(each) for each in value]
    return value.value if isinstance(value, Input | Output) else value


def _writes_outputs() -> bool:
    """Under torchrun every rank has the same arguments, and only the first writes."""
    return int(os.environ.get("WORLD_SIZE", 1)) == 1 or os.environ.get("RANK") == "0"


def _check_apart(path: Path, inputs: list[tuple[str, Path]], updates: str) -> None:
    for name, other in inputs:
        if not other.exists() or (name == updates and other.is_file()):
            continue
        role = f"this command's {name.removesuffix('s').replace('_', ' ')}"
        if _is_within(path, other):
            where = f"is also {role}" if _is_within(other, path) else f"lies inside {other}, {role}"
            raise FileError(path, f"{where}; name another file to write")
        if _is_within(other, path):
            raise FileError(path, f"holds {other}, {role}; write it elsewhere")


def _is_within(path: Path, folder: Path) -> bool:
    """Or the same, under any name that links give either."""
    places = {path.resolve(), path.parent.resolve() / path.name} if path.name else {path.resolve()}
    ancestors = {ancestor for place in places for ancestor in (place, *place.parents)}
    if not folder.exists():
        return folder.resolve() in ancestors
    return any(ancestor.exists() and ancestor.samefile(folder) for ancestor in ancestors)


def _check_replaceable(path: Path, kind: Kind, option: str) -> None:
    if kind == Kind.RECORDING and path.exists():
        raise FileError(path, "exists already; remove it or choose another name")
    if path.exists() and path.is_dir() != (kind in FOLDERS):
        raise FileError(path, "is a folder; name a file to write" if path.is_dir() else "is not a folder")
    if kind == Kind.PLOT and path.suffix.lower()[1:] not in PLOT_FORMATS:
        raise FileError(path, f"a plot's name must end in one of: {', '.join(PLOT_FORMATS)}")
    if path.is_file() and path.stat().st_size and not _is_of_kind(path, kind):
        cause = f"exists, and is not a Placewise {kind.value}"
        raise FileError(path, f"{cause}; remove it, or name another file for --{option}")
    check_writable(path)


def _is_of_kind(path: Path, kind: Kind) -> bool:
    if kind not in SIGNATURES:
        from placewise_core.storage import saved_kind  # slow to import

        return saved_kind(path) == kind.value
    with path.open("rb") as file:
        head = file.read(SAMPLED_BYTES)
        file.seek(max(path.stat().st_size - SAMPLED_BYTES, len(head)))
        return bool(re.search(SIGNATURES[kind], head + file.read(), re.DOTALL))
