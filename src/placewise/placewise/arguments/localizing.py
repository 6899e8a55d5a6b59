"""Options of `map`, `locate`, `replay`, `nodes` and `bag`."""

from argparse import Namespace
from typing import Any

from placewise.arguments.paths import Kind, Output, reads, writes
from placewise.arguments.shared import (
    add_command,
    add_csv,
    add_group,
    add_map,
    add_model,
    add_plot,
    add_recording,
    add_ros_arguments,
    positive,
)


def add_maps(commands: Any) -> None:
    maps = add_group(commands, "map", "build, extend or describe a map")
    build = add_command(maps, "build", "maps.build", "make a map, in the frame of the first recording")
    build.add_argument("-o", "--output", type=writes(Kind.MAP), required=True, metavar="MAP")
    build.add_argument("--no-pictures", action="store_true", help="leave out the keyframes' pictures")
    add = add_command(maps, "add", "maps.add", "align further drives with a map and merge them into it")
    add_map(add)
    add.add_argument(
        "-o",
        "--output",
        type=writes(Kind.MAP, updates="map"),
        metavar="MAP",
        help="write here instead of changing MAP",
    )
    add.set_defaults(fill_defaults=_change_map)
    for parser in (build, add):
        add_recording(parser, several=True)
        parser.add_argument(
            "--no-align", action="store_true", help="trust the poses; append drives that have none"
        )
        parser.add_argument("--floor", metavar="NAME", help="that the drives are on; a new name starts one")
    info = add_command(maps, "info", "maps.info", "describe a map", models=False)
    add_map(info)
    add_plot(info, "it")


def _change_map(options: Namespace) -> None:
    options.output = options.output or Output(options.map.value, Kind.MAP, updates="map")


def add_locating(commands: Any) -> None:
    locate = add_command(commands, "locate", "locate.locate", "find each frame of a recording on a map")
    replay = add_command(
        commands, "replay", "locate.replay", "run all three models on a recording, without ROS"
    )
    for parser in (locate, replay):
        add_map(parser)
        add_recording(parser)
        add_csv(parser)
        parser.add_argument(
            "--tolerance",
            type=positive,
            default=1.5,
            metavar="METRES",
            help="for scoring; default: %(default)s",
        )
    locate.add_argument("--report", type=writes(Kind.REPORT), metavar="FILE", help="write an HTML report")
    locate.add_argument(
        "--tum",
        type=writes(Kind.TRAJECTORY),
        metavar="FILE",
        help="write the localized poses, as evo reads them",
    )
    add_model(replay, "--room-model")
    add_model(replay, "--pole-model")


def add_ros(commands: Any) -> None:
    nodes = add_command(commands, "nodes", "nodes.run", "run the three nodes in one process")
    nodes.add_argument("--map", type=reads, help="or set the localizer's `map` parameter")
    nodes.set_defaults(device=None)  # leaves the choice to the nodes' parameter
    bags = add_group(commands, "bag", "play or convert recordings")
    play = add_command(bags, "play", "play.run", "publish a recording's sensors, TF and clock", models=False)
    pace = play.add_mutually_exclusive_group()
    pace.add_argument(
        "--fps", type=positive, help="frames a second; default: as recorded, or 5 without stamps"
    )
    pace.add_argument("--rate", type=positive, default=1.0, help="times the recorded speed")
    play.add_argument("--loop", action="store_true", help="start again at the end")
    convert = add_command(bags, "convert", "convert.run", "save a recording as a rosbag2", models=False)
    convert.add_argument("-o", "--output", type=writes(Kind.RECORDING), required=True, metavar="FOLDER")
    convert.add_argument("--storage", choices=("mcap", "sqlite3"), default="mcap", help="default: mcap")
    for parser in (play, convert):
        add_recording(parser)
        parser.add_argument("--jpeg", action="store_true", help="compress the images")

    for parser in (nodes, play):
        add_ros_arguments(parser)
