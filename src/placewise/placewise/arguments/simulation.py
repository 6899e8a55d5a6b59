"""Options of `demo` and `sim`."""

from argparse import Namespace
from typing import Any

from placewise.arguments.paths import Kind, writes
from placewise.arguments.shared import (
    add_command,
    add_ros_arguments,
    count,
    positive,
    seed,
)

PLANNERS = ("default", "dqn", "spin", "random", "greedy")
WORLDS, CONDITIONS = (
    ("street", "campus", "building", "offices", "offices_upstairs"),
    ("day", "dusk", "night", "winter"),
)
DEMO_FILES = {"day.map": Kind.MAP, "report.html": Kind.REPORT, "nodes.log": Kind.LOG}
SIM_FILES = {
    "day.map": Kind.MAP,
    "placewise_world": Kind.WORLD,
    "search.gif": Kind.ANIMATION,
    "nodes.log": Kind.LOG,
}
SIM_FOLDER = writes(lambda _: SIM_FILES)


def add_simulation(commands: Any) -> None:
    demo = add_command(
        commands, "demo", "demo.run", "find a lost robot at dusk on a map made by day", presets=["default"]
    )
    demo.add_argument(
        "-o", "--output", type=writes(lambda _: DEMO_FILES), default="demo-output", metavar="FOLDER"
    )
    demo.add_argument("--seed", type=seed, help="makes the choice of starting spot repeatable")
    demo.add_argument("--start", type=seed, metavar="FRAME", help="start at this frame of the dusk drive")
    live = add_command(
        commands, "sim", "live_sim.run", "map a Gazebo world, and let a lost robot find itself in it"
    )
    live.add_argument("--gui", action="store_true", help="show Gazebo's window")
    live.add_argument("--planner", choices=PLANNERS, help="default: the preset's")
    simulation = live.add_subparsers(metavar="COMMAND", help="or one of these")
    prepare = add_command(simulation, "prepare", "live_sim.prepare", "only write the map and the world")
    prepare.add_argument("--no-map", action="store_true", help="write only the world")
    live.set_defaults(no_map=False)
    for parser in (live, prepare):
        parser.add_argument("-o", "--output", type=SIM_FOLDER, metavar="FOLDER", help="default: sim-output")
        parser.set_defaults(fill_defaults=_into_sim_output)
        parser.add_argument("--world", choices=WORLDS, default="campus", help="default: %(default)s")
        parser.add_argument("--condition", choices=CONDITIONS, default="night", help="default: %(default)s")
        parser.add_argument("--seed", type=seed, default=0, help="chooses the world")
        parser.add_argument("--start", type=seed, metavar="SEED", help="makes the choice of start repeatable")
        parser.add_argument(
            "--length", type=positive, metavar="METRES", help="map only this much of the route"
        )
    relay = add_command(
        simulation, "relay", "live_sim.relay", "connect a running world with ROS", models=False
    )
    add_ros_arguments(relay)
    record = add_command(simulation, "record", "sim.record", "drive round a generated world", models=False)
    record.add_argument("--world", choices=WORLDS, default="street", help="default: %(default)s")
    record.add_argument(
        "--conditions", nargs="+", choices=CONDITIONS, default=["day", "dusk"], help="default: day dusk"
    )
    trial = add_command(
        simulation,
        "trial",
        "trial.run",
        "compare planners in closed loop, on fresh worlds",
        presets=["default"],
    )
    trial.add_argument("--episodes", type=count, default=100, help="default: %(default)s")
    trial.add_argument("--seed", type=seed, default=0, help="chooses the worlds and the starts")
    trial.add_argument("--planners", help="separated by commas; default: all, with paper and carried")
    trial.add_argument(
        "--json", type=writes(Kind.FIGURES), metavar="FILE", help="write the figures and every episode"
    )
    poles = add_command(simulation, "poles", "sim.poles", "render pictures with pole masks", models=False)
    poles.add_argument("--worlds", type=count, default=12, help="default: %(default)s")
    drives = writes(lambda options: dict.fromkeys(options.conditions, Kind.RECORDING))
    pictures = writes(lambda _: dict.fromkeys(("images", "masks"), Kind.RECORDING))
    for parser, folder in ((record, drives), (poles, pictures)):
        parser.add_argument("-o", "--output", type=folder, required=True, metavar="FOLDER")
        parser.add_argument("--seed", type=seed, default=0, help="chooses the world")


def _into_sim_output(options: Namespace) -> None:
    """A plain default would reach every command under `sim`."""
    options.output = options.output or SIM_FOLDER("sim-output")
