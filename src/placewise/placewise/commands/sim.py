"""`placewise sim record` and `placewise sim poles`."""

from argparse import Namespace
from pathlib import Path

from placewise_core.errors import FileError
from placewise_core.storage import check_writable
from placewise_sim.isolation import isolate
from placewise_sim.pole_views import save_pole_views
from placewise_sim.recorder import drive, save_drive


def record(options: Namespace) -> None:
    conditions = list(dict.fromkeys(options.conditions))
    _check_new(options.output, conditions)
    isolate()
    for condition in conditions:
        save_drive(options.output / condition, drive(options.world, options.seed, condition))
        print(options.output / condition)


def poles(options: Namespace) -> None:
    _check_new(options.output, ["images", "masks"])
    isolate()
    save_pole_views(options.output, options.seed, options.worlds)
    print(options.output)


def _check_new(folder: Path, names: list[str]) -> None:
    for name in names:
        if (folder / name).exists():
            raise FileError(folder / name, "exists already; remove it or choose another folder")
        check_writable(folder / name)
