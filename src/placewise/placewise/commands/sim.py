"""`placewise sim record`."""

from argparse import Namespace

from placewise_core.errors import FileError
from placewise_core.storage import check_writable
from placewise_sim.isolation import isolate
from placewise_sim.recorder import DRIVES, record_drive


def record(options: Namespace) -> None:
    for light in DRIVES:
        if (options.output / light).exists():
            raise FileError(options.output / light, "exists already; remove it or choose another folder")
        check_writable(options.output / light)
    for light in DRIVES:
        isolate()
        record_drive(options.output / light, options.seed, light)
        print(options.output / light)
