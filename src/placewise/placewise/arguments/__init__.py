"""The commands and their options. Imports nothing heavy, so that `--help` answers at once."""

from argparse import ArgumentParser

from placewise import __version__
from placewise.arguments.checking import add_checks
from placewise.arguments.localizing import add_locating, add_maps, add_ros
from placewise.arguments.poles import add_planner, add_poles
from placewise.arguments.rooms import add_rooms
from placewise.arguments.simulation import add_simulation


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(prog="placewise", description="Room, pose and next best view from one camera.")
    parser.add_argument("--version", action="version", version=f"placewise {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for add in (
        add_maps,
        add_locating,
        add_rooms,
        add_poles,
        add_planner,
        add_ros,
        add_checks,
        add_simulation,
    ):
        add(commands)
    return parser
