"""The commands and their options. Imports nothing heavy, so that `--help` answers at once."""

import math
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

PRESETS = ("default", "paper")
NETWORKS = ("default", "alexnet", "resnet10", "resnet18", "amosnet", "alexnet-scratch")
NORMALIZATIONS = ("plain", "bn", "da-bn", "wbn-star", "wbn")
PROTOCOLS = ("cold-lighting", "cold-laboratory", "cold-both", "cold-adaptation", "vpc", "sped")
PLANNERS = ("default", "dqn", "spin", "random", "greedy")
WORLDS, CONDITIONS = ("street", "campus", "building"), ("day", "dusk", "night", "winter")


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
        presets = PRESETS[:1] if handler in ("demo.run", "trial.run") else PRESETS
        parser.add_argument("--preset", choices=presets, help="our methods, or those of the papers")
    return parser


def _recording(parser: ArgumentParser, several: bool = False) -> None:
    name, nargs = ("recordings", "+") if several else ("recording", None)
    parser.add_argument(name, nargs=nargs, type=Path, metavar="RECORDING", help="folder, bag or video")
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


def _plot(parser: ArgumentParser, subject: str) -> None:
    parser.add_argument("--plot", type=Path, metavar="FILE", help=f"draw {subject} as a PNG, SVG or PDF")


def _training(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL")
    parser.add_argument("--steps", type=count, help="default: the method's schedule")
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
    _plot(info, "it")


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
    train = _command(rooms, "train", "room_training.train", "train a room model; run it again to resume")
    evaluate = _command(rooms, "evaluate", "room_scores.evaluate", "score a room model")
    for parser in (train, evaluate):
        layouts = "of DOMAIN/CLASS/IMAGE or CLASS/IMAGE; or a COLD sequence or VPC home"
        parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER", help=layouts)
        parser.add_argument("--classes", help="only these, separated by commas")
        _plot(parser, "the confusion matrix and the domain weights")
    for parser in (predict, evaluate):
        _model(parser)
    _training(train)
    train.add_argument(
        "--network", choices=NETWORKS, help="default: default, or resnet10 for the paper preset"
    )
    train.add_argument("--normalization", choices=NORMALIZATIONS)
    train.add_argument("--unknown", help="classes, separated by commas, that stand for unfamiliar places")
    train.add_argument("--target", type=Path, metavar="FOLDER", help="adapt to these pictures, with DA-BN")
    train.add_argument("--teacher", metavar="NAME", help="distil this SigLIP model: a hub name or a folder")

    protocol = _command(rooms, "protocol", "room_protocols.run", "run one of the paper's experiments")
    protocol.add_argument("protocol", choices=PROTOCOLS)
    protocol.add_argument("root", type=Path, metavar="FOLDER", help="the data set")
    protocol.add_argument("--network", choices=NETWORKS, help="default: those of the paper")
    protocol.add_argument("--normalization", nargs="+", choices=NORMALIZATIONS, help="default: the paper's")
    protocol.add_argument("--seeds", type=count, default=1, help="runs to average; default: %(default)s")
    protocol.add_argument("--steps", type=count, help="default: the network's schedule")
    for parser in (train, protocol):
        parser.add_argument("--weights", metavar="NAME", help="pretrained: a hub name, a folder or a file")
        parser.add_argument("--batch", type=count, help="pictures in a step, over all ranks")
        parser.add_argument("--views", type=count, help="of each picture")
        parser.add_argument("--latent-domains", type=count, help="for wbn; default: 2")
        parser.add_argument("--cache", type=Path, metavar="FOLDER", help="keep features here for later runs")


def _add_poles(commands: Any) -> None:
    poles = _group(commands, "poles", "find poles")
    detect = _command(poles, "detect", "poles.detect", "list the poles in each frame of a recording")
    _recording(detect)
    _csv(detect, history=False)
    train = _command(poles, "train", "pole_models.train", "train a pole detector")
    evaluate = _command(poles, "evaluate", "pole_models.evaluate", "score a pole detector")
    for parser in (train, evaluate):
        parser.add_argument(
            "folders", nargs="+", type=Path, metavar="FOLDER", help="images/, with poles.csv or masks/"
        )
    _training(train)
    train.add_argument(
        "--width", type=positive, help="train the paper's network, at this share of its channels"
    )
    train.add_argument(
        "--weights", metavar="NAME", help="the pretrained stem: a hub name, a folder or a file"
    )
    train.add_argument("--batch", type=count, help="pictures in a step")
    for parser in (detect, evaluate):
        _model(parser)


def _add_planner(commands: Any) -> None:
    planner = _group(commands, "planner", "learn where to look next")
    train = _command(planner, "train", "planner.train", "train the DQN on drives along a map")
    evaluate = _command(planner, "evaluate", "planner.evaluate", "compare the DQN with the paper's baselines")
    nclt = _command(planner, "nclt", "planner.nclt", "run the paper's experiment on four seasons of NCLT")
    nclt.add_argument("root", type=Path, metavar="FOLDER", help="holds 2012-01-22 and the other days")
    for parser in (train, evaluate):
        _map(parser)
        _recording(parser, several=True)
    _training(train)
    _model(evaluate)
    evaluate.add_argument("--train", nargs="+", type=Path, metavar="RECORDING", help="train anew on these")
    evaluate.add_argument("--train-map", type=Path, metavar="MAP", help="their map, if it is another")
    for parser in (evaluate, nclt):
        parser.add_argument(
            "--episodes", type=count, default=1000, help="for each seed; default: %(default)s"
        )
        parser.add_argument("--seeds", type=count, default=5, help="default: %(default)s")
        parser.add_argument("--steps", type=count, help="of each training run")
        _plot(parser, "cost against rank")
    nclt.set_defaults(plot=Path("nclt-planners.png"))
    for parser in (train, evaluate, nclt):
        parser.add_argument("--dueling", action="store_true", help="use a dueling network")
        parser.add_argument("--prioritized", action="store_true", help="use prioritized replay")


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
    live = _command(
        commands, "sim", "live_sim.run", "map a Gazebo world, and let a lost robot find itself in it"
    )
    live.add_argument("--gui", action="store_true", help="show Gazebo's window")
    live.add_argument("--planner", choices=PLANNERS, help="default: the preset's")
    simulation = live.add_subparsers(metavar="COMMAND", help="or one of these")
    prepare = _command(simulation, "prepare", "live_sim.prepare", "only write the map and the world")
    for parser in (live, prepare):
        parser.add_argument("-o", "--output", type=Path, default=Path("sim-output"), metavar="FOLDER")
        parser.add_argument("--world", choices=WORLDS, default="campus", help="default: %(default)s")
        parser.add_argument("--condition", choices=CONDITIONS, default="night", help="default: %(default)s")
        parser.add_argument("--seed", type=seed, default=0, help="chooses the world")
        parser.add_argument("--start", type=seed, metavar="SEED", help="makes the choice of start repeatable")
        parser.add_argument(
            "--length", type=positive, metavar="METRES", help="map only this much of the route"
        )
    relay = _command(simulation, "relay", "live_sim.relay", "connect a running world with ROS", models=False)
    relay.add_argument("--ros-args", nargs="...", help="remappings; must come last")
    record = _command(simulation, "record", "sim.record", "drive round a generated world", models=False)
    record.add_argument("--world", choices=WORLDS, default="street", help="default: %(default)s")
    record.add_argument(
        "--conditions", nargs="+", choices=CONDITIONS, default=["day", "dusk"], help="default: day dusk"
    )
    trial = _command(simulation, "trial", "trial.run", "compare planners in closed loop, on fresh worlds")
    trial.add_argument("--episodes", type=count, default=100, help="default: %(default)s")
    trial.add_argument("--seed", type=seed, default=0, help="chooses the worlds and the starts")
    trial.add_argument("--planners", help="separated by commas; default: all, with paper and carried")
    trial.add_argument("--json", type=Path, metavar="FILE", help="write the figures and every episode")
    poles = _command(simulation, "poles", "sim.poles", "render pictures with pole masks", models=False)
    poles.add_argument("--worlds", type=count, default=12, help="default: %(default)s")
    for parser in (record, poles):
        parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")
        parser.add_argument("--seed", type=seed, default=0, help="chooses the world")
