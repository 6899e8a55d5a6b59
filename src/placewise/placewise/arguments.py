"""The commands and their options. Imports nothing heavy, so that `--help` answers at once."""

import math
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(prog="placewise", description="Room, pose and next best view from one camera.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for add in (_add_maps, _add_locating, _add_rooms, _add_poles, _add_planner, _add_ros, _add_simulation):
        add(commands)
    return parser


def count(text: str) -> int:
    if int(text) < 1:
        raise ArgumentTypeError("must be at least 1")
    return int(text)


def seed(text: str) -> int:
    if int(text) < 0:
        raise ArgumentTypeError("must not be negative")
    return int(text)


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ArgumentTypeError("must be above 0")
    return float(text)


def _group(commands: Any, name: str, summary: str) -> Any:
    return commands.add_parser(name, help=summary).add_subparsers(required=True, metavar="COMMAND")


def _command(commands: Any, name: str, handler: str, summary: str, models: bool = True) -> ArgumentParser:
    parser: ArgumentParser = commands.add_parser(name, help=summary, description=summary)
    parser.set_defaults(handler=handler)
    if models:
        parser.add_argument("--device", default="auto", help="auto (default), cpu, cuda or cuda:N")
        has_paper = handler.split(".")[0] in ("maps", "locate", "nodes", "planner")
        presets = ["default", "paper"] if has_paper else ["default"]
        parser.add_argument("--preset", choices=presets, help="the methods; a map is read with its own")
    return parser


def _recording(parser: ArgumentParser, several: bool = False) -> None:
    name, nargs = ("recordings", "+") if several else ("recording", None)
    parser.add_argument(name, nargs=nargs, type=Path, metavar="RECORDING", help="image folder, bag or video")
    parser.add_argument("--image-topic", help="the camera, in a bag that has several")


def _map(parser: ArgumentParser) -> None:
    parser.add_argument("map", type=Path, metavar="MAP", help="from `placewise map build`")


def _csv(parser: ArgumentParser, history: bool = True) -> None:
    parser.add_argument(
        "--csv", type=Path, metavar="FILE", help="write the table here instead of printing it"
    )
    if history:
        parser.add_argument("--single-frame", action="store_true", help="judge each frame without history")


def _model(parser: ArgumentParser, flag: str = "--model") -> None:
    parser.add_argument(flag, type=Path, metavar="FILE", help="use this model instead of the shipped one")


def _training(parser: ArgumentParser, steps: int) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL")
    parser.add_argument("--steps", type=count, default=steps, help="default: %(default)s")
    parser.add_argument("--seed", type=seed, default=0)


def _add_maps(commands: Any) -> None:
    maps = _group(commands, "map", "build, extend or describe a map")
    build = _command(maps, "build", "maps.build", "make a map, in the frame of the first recording")
    build.add_argument("-o", "--output", type=Path, required=True, metavar="MAP")
    build.add_argument("--no-pictures", action="store_true", help="leave out the keyframes' thumbnails")
    add = _command(maps, "add", "maps.add", "align further drives with a map and merge them into it")
    _map(add)
    add.add_argument("-o", "--output", type=Path, metavar="MAP", help="write here instead of changing MAP")
    for parser in (build, add):
        _recording(parser, several=True)
        parser.add_argument(
            "--no-align", action="store_true", help="trust the poses; append drives that have none"
        )
    info = _command(maps, "info", "maps.info", "describe a map", models=False)
    _map(info)
    info.add_argument("--plot", type=Path, metavar="FILE", help="draw it as a PNG, SVG or PDF")


def _add_locating(commands: Any) -> None:
    locate = _command(commands, "locate", "locate.locate", "find each frame of a recording on a map")
    replay = _command(commands, "replay", "locate.replay", "run all three models on a recording, without ROS")
    for parser in (locate, replay):
        _map(parser)
        _recording(parser)
        _csv(parser)
    locate.add_argument("--report", type=Path, metavar="FILE", help="write an HTML report")
    locate.add_argument(
        "--tolerance", type=positive, default=1.5, metavar="METRES", help="for scoring; default: %(default)s"
    )
    _model(replay, "--room-model")
    _model(replay, "--pole-model")


def _add_rooms(commands: Any) -> None:
    rooms = _group(commands, "rooms", "tell kinds of room apart")
    predict = _command(rooms, "predict", "rooms.predict", "categorize each frame of a recording")
    _recording(predict)
    _csv(predict)
    train = _command(rooms, "train", "room_models.train", "train a room model")
    evaluate = _command(rooms, "evaluate", "room_models.evaluate", "score a room model")
    for parser in (train, evaluate):
        parser.add_argument("domains", nargs="+", type=Path, metavar="DOMAIN", help="folder of CLASS/IMAGE")
        parser.add_argument("--classes", help="only these, separated by commas")
    _training(train, steps=1500)
    train.add_argument("--views", type=count, default=2, help="of each picture; default: %(default)s")
    for parser in (predict, evaluate):
        _model(parser)


def _add_poles(commands: Any) -> None:
    poles = _group(commands, "poles", "find poles")
    detect = _command(poles, "detect", "poles.detect", "list the poles in each frame of a recording")
    _recording(detect)
    _csv(detect, history=False)
    train = _command(poles, "train", "pole_models.train", "train a pole detector")
    evaluate = _command(poles, "evaluate", "pole_models.evaluate", "score a pole detector")
    for parser in (train, evaluate):
        parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER", help="images/ and poles.csv")
    _training(train, steps=3000)
    for parser in (detect, evaluate):
        _model(parser)


def _add_planner(commands: Any) -> None:
    planner = _group(commands, "planner", "learn where to look next")
    train = _command(planner, "train", "planner.train", "train the DQN on a drive along a map")
    evaluate = _command(planner, "evaluate", "planner.evaluate", "compare the DQN with constant steps")
    for parser in (train, evaluate):
        _map(parser)
        _recording(parser)
    _training(train, steps=10000)
    _model(evaluate)


def _add_ros(commands: Any) -> None:
    nodes = _command(commands, "nodes", "nodes.run", "run the three nodes in one process")
    nodes.add_argument("--map", type=Path, help="or set the localizer's `map` parameter")
    nodes.set_defaults(device=None)  # leaves the choice to the nodes' parameter
    bags = _group(commands, "bag", "play recordings")
    play = _command(bags, "play", "bag.play", "publish a recording's camera and odometry", models=False)
    _recording(play)
    play.add_argument(
        "--fps", type=positive, help="frames a second; default: as recorded, or 5 without stamps"
    )
    for parser in (nodes, play):
        parser.add_argument("--ros-args", nargs="...", help="remappings and parameters; must come last")


def _add_simulation(commands: Any) -> None:
    demo = _command(commands, "demo", "demo.run", "find a lost robot at dusk on a map made by day")
    demo.add_argument("-o", "--output", type=Path, default=Path("demo-output"), metavar="FOLDER")
    demo.add_argument("--seed", type=seed, help="makes the choice of starting spot repeatable")
    demo.add_argument("--start", type=seed, metavar="FRAME", help="start at this frame of the dusk drive")
    simulation = _group(commands, "sim", "work with Gazebo")
    record = _command(simulation, "record", "sim.record", "record a world by day and at dusk", models=False)
    record.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")
    record.add_argument("--seed", type=seed, default=0, help="chooses the world")
