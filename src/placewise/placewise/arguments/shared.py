"""The kinds of value and the options that many commands have."""

import math
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Sequence
from typing import Any

from placewise.arguments.paths import Kind, reads, writes
from placewise_core.presets import PRESETS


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


def finite(text: str) -> float:
    if not math.isfinite(float(text)):
        raise ArgumentTypeError("must be a finite number")
    return float(text)


def add_group(commands: Any, name: str, summary: str) -> Any:
    return commands.add_parser(name, help=summary).add_subparsers(required=True, metavar="COMMAND")


def add_command(
    commands: Any,
    name: str,
    handler: str,
    summary: str,
    models: bool = True,
    presets: Sequence[str] = PRESETS,
) -> ArgumentParser:
    parser: ArgumentParser = commands.add_parser(name, help=summary, description=summary)
    parser.set_defaults(handler=handler, fill_defaults=None)
    if models:
        parser.add_argument("--device", default="auto", help="auto (default), cpu, cuda or cuda:N")
        parser.add_argument(
            "--preset", choices=presets, help="fast changes only the localizer; paper is as published"
        )
    return parser


def add_recording(parser: ArgumentParser, several: bool = False) -> None:
    name, nargs = ("recordings", "+") if several else ("recording", None)
    parser.add_argument(
        name,
        nargs=nargs,
        type=reads,
        metavar="RECORDING",
        help="bag, folder, COLD or NCLT sequence, or video",
    )
    group = parser.add_argument_group("about the recording")
    group.add_argument("--image-topic", metavar="TOPIC", help="the camera, in a bag that has several")
    group.add_argument("--odom-topic", metavar="TOPIC", help="likewise the odometry, or none")
    group.add_argument(
        "--clock-offset",
        type=finite,
        metavar="SECONDS",
        help="how far a bag's camera clock is ahead of its odometry's; default: found from the bag",
    )
    group.add_argument(
        "--poses", metavar="SOURCE", help="tf, a pose or odometry topic, or none; default: the best"
    )
    group.add_argument(
        "--calibration", type=reads, metavar="FILE", help="a ROS camera.yaml, instead of its own"
    )
    add_mount(group)


def add_mount(parser: Any) -> None:
    parser.add_argument(
        "--camera-mount",
        nargs=6,
        type=float,
        metavar=("X", "Y", "Z", "ROLL", "PITCH", "YAW"),
        help="on the base, in metres and radians, instead of tf_static's",
    )


def add_ros_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--ros-args", nargs="...", help="remappings and parameters; must come last")


def add_map(parser: ArgumentParser) -> None:
    parser.add_argument("map", type=reads, metavar="MAP", help="from `placewise map build`")


def add_csv(parser: ArgumentParser, history: bool = True) -> None:
    parser.add_argument(
        "--csv", type=writes(Kind.TABLE), metavar="FILE", help="write the table here instead of printing it"
    )
    if history:
        parser.add_argument("--single-frame", action="store_true", help="judge each frame without history")


def add_model(parser: ArgumentParser, flag: str = "--model") -> None:
    parser.add_argument(flag, type=reads, metavar="FILE", help="use this model instead of the shipped one")


def add_plot(parser: ArgumentParser, subject: str, default: str | None = None) -> None:
    parser.add_argument(
        "--plot",
        type=writes(Kind.PLOT),
        default=default,
        metavar="FILE",
        help=f"draw {subject} as a PNG, SVG or PDF",
    )


def add_training(parser: ArgumentParser, kind: Kind) -> None:
    parser.add_argument("-o", "--output", type=writes(kind), required=True, metavar="MODEL")
    parser.add_argument("--steps", type=count, help="default: the method's schedule")
    parser.add_argument("--seed", type=seed, default=0)
