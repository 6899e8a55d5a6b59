"""`placewise nodes`."""

from argparse import Namespace

from placewise.commands.output import given
from placewise_core.ros.process import run_nodes
from pole_nbv_planner.node import PlannerNode
from sbow_localizer.node import LocalizerNode
from wbn_place_categorizer.node import CategorizerNode


def run(options: Namespace) -> None:
    overrides = {name: str(value) for name, value in given(options, "map", "device", "preset").items()}
    run_nodes([CategorizerNode, PlannerNode, LocalizerNode], options.ros_args, overrides)
