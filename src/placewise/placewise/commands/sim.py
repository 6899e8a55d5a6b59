"""`placewise sim record` and `placewise sim poles`."""

from argparse import Namespace

from placewise_sim.isolation import isolate
from placewise_sim.pole_views import save_pole_views
from placewise_sim.recorder import drive, save_drive


def record(options: Namespace) -> None:
    isolate()
    for condition in dict.fromkeys(options.conditions):
        save_drive(options.output / condition, drive(options.world, options.seed, condition))
        print(options.output / condition)


def poles(options: Namespace) -> None:
    isolate()
    save_pole_views(options.output, options.seed, options.worlds)
    print(options.output)
