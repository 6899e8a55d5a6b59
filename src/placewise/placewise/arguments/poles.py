"""Options of `poles` and `planner`."""

from typing import Any

from placewise.arguments.paths import Input, Kind, reads
from placewise.arguments.shared import (
    add_command,
    add_csv,
    add_group,
    add_map,
    add_model,
    add_plot,
    add_recording,
    add_training,
    count,
    positive,
)


def add_poles(commands: Any) -> None:
    poles = add_group(commands, "poles", "find poles")
    detect = add_command(poles, "detect", "poles.detect", "list the poles in each frame of a recording")
    add_recording(detect)
    add_csv(detect, history=False)
    train = add_command(poles, "train", "pole_models.train", "train a pole detector")
    evaluate = add_command(poles, "evaluate", "pole_models.evaluate", "score a pole detector")
    for parser in (train, evaluate):
        parser.add_argument(
            "folders", nargs="+", type=reads, metavar="FOLDER", help="images/, with poles.csv or masks/"
        )
    add_training(train, Kind.POLE_MODEL)
    train.add_argument(
        "--width", type=positive, help="train the paper's network, at this share of its channels"
    )
    train.add_argument(
        "--weights", type=Input, metavar="NAME", help="the pretrained stem: a hub name, a folder or a file"
    )
    train.add_argument("--batch", type=count, help="pictures in a step")
    for parser in (detect, evaluate):
        add_model(parser)


def add_planner(commands: Any) -> None:
    planner = add_group(commands, "planner", "learn where to look next")
    train = add_command(planner, "train", "planner.train", "train the DQN on drives along a map")
    evaluate = add_command(
        planner, "evaluate", "planner.evaluate", "compare the DQN with the paper's baselines"
    )
    nclt = add_command(planner, "nclt", "planner.nclt", "run the paper's experiment on four seasons of NCLT")
    nclt.add_argument("root", type=reads, metavar="FOLDER", help="holds 2012-01-22 and the other days")
    for parser in (train, evaluate):
        add_map(parser)
        add_recording(parser, several=True)
    add_training(train, Kind.PLANNER_MODEL)
    add_model(evaluate)
    evaluate.add_argument("--train", nargs="+", type=reads, metavar="RECORDING", help="train anew on these")
    evaluate.add_argument("--train-map", type=reads, metavar="MAP", help="their map, if it is another")
    for parser in (evaluate, nclt):
        parser.add_argument(
            "--episodes", type=count, default=1000, help="for each seed; default: %(default)s"
        )
        parser.add_argument("--seeds", type=count, default=5, help="default: %(default)s")
        parser.add_argument("--steps", type=count, help="of each training run")
        add_plot(parser, "cost against rank", default="nclt-planners.png" if parser is nclt else None)
    for parser in (train, evaluate, nclt):
        parser.add_argument("--dueling", action="store_true", help="use a dueling network")
        parser.add_argument("--prioritized", action="store_true", help="use prioritized replay")
