"""Options of `rooms`."""

from argparse import Namespace
from typing import Any

from placewise.arguments.paths import Input, Kind, reads, writes
from placewise.arguments.shared import (
    add_command,
    add_csv,
    add_group,
    add_model,
    add_plot,
    add_recording,
    add_training,
    count,
)

NETWORKS = ("default", "alexnet", "resnet10", "resnet18", "amosnet", "alexnet-scratch")
NORMALIZATIONS = ("plain", "bn", "da-bn", "wbn-star", "wbn")
PROTOCOLS = ("cold-lighting", "cold-laboratory", "cold-both", "cold-adaptation", "vpc", "sped")


def add_rooms(commands: Any) -> None:
    rooms = add_group(commands, "rooms", "tell kinds of room apart")
    predict = add_command(rooms, "predict", "rooms.predict", "categorize each frame of a recording")
    add_recording(predict)
    add_csv(predict)
    train = add_command(rooms, "train", "room_training.train", "train a room model; run it again to resume")
    evaluate = add_command(rooms, "evaluate", "room_scores.evaluate", "score a room model")
    for parser in (train, evaluate):
        layouts = "of DOMAIN/CLASS/IMAGE or CLASS/IMAGE; or a COLD sequence or VPC home"
        parser.add_argument("folders", nargs="+", type=reads, metavar="FOLDER", help=layouts)
        parser.add_argument("--classes", help="only these, separated by commas")
        add_plot(parser, "the confusion matrix and the domain weights")
    for parser in (predict, evaluate):
        add_model(parser)
    add_training(train, Kind.ROOM_MODEL)
    train.set_defaults(fill_defaults=_plot_beside_model)
    train.add_argument(
        "--network", choices=NETWORKS, help="default: default, or resnet10 for the paper preset"
    )
    train.add_argument("--normalization", choices=NORMALIZATIONS)
    train.add_argument("--unknown", help="classes, separated by commas, that stand for unfamiliar places")
    train.add_argument("--target", type=reads, metavar="FOLDER", help="adapt to these pictures, with DA-BN")
    train.add_argument(
        "--teacher", type=Input, metavar="NAME", help="distil this SigLIP model: a hub name or a folder"
    )

    protocol = add_command(rooms, "protocol", "room_protocols.run", "run one of the paper's experiments")
    protocol.add_argument("protocol", choices=PROTOCOLS)
    protocol.add_argument("root", type=reads, metavar="FOLDER", help="the data set")
    protocol.add_argument("--network", choices=NETWORKS, help="default: those of the paper")
    protocol.add_argument("--normalization", nargs="+", choices=NORMALIZATIONS, help="default: the paper's")
    protocol.add_argument("--seeds", type=count, default=1, help="runs to average; default: %(default)s")
    protocol.add_argument("--steps", type=count, help="default: the network's schedule")
    for parser in (train, protocol):
        parser.add_argument(
            "--weights", type=Input, metavar="NAME", help="pretrained: a hub name, a folder or a file"
        )
        parser.add_argument("--batch", type=count, help="pictures in a step, over all ranks")
        parser.add_argument("--views", type=count, help="of each picture")
        parser.add_argument("--latent-domains", type=count, help="for wbn; default: 2")
        parser.add_argument(
            "--cache", type=writes(Kind.CACHE), metavar="FOLDER", help="keep features here for later runs"
        )


def _plot_beside_model(options: Namespace) -> None:
    options.plot = options.plot or writes(Kind.PLOT)(f"{options.output.value}.png")
