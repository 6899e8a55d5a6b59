"""Declares a node's parameters, and finds those that a config file sets in vain."""

import difflib
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml
from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.exceptions import ParameterException
from rclpy.node import Node

from placewise_core.cameras import Mount
from placewise_core.errors import PlacewiseError
from placewise_core.ros.topics import NODE_NAMES
from placewise_core.tables import SEPARATORS, read_text
from placewise_core.transforms import BASE_FRAME

RCLPY_PARAMETERS = ("use_sim_time", "start_type_description_service", "qos_overrides.")


@dataclass(frozen=True)
class Setting:
    name: str
    default: bool | int | float | str
    description: str
    limits: tuple[float, float] | None = None
    takes_other_types: bool = False

    def declare(self, node: Node) -> None:
        value = overrides_of(node).get(self.name, self.default)
        if isinstance(self.default, float) and type(value) is int:  # people write 60 for 60.0
            value = float(value)
        if type(value) is not type(self.default) and not self.takes_other_types:
            expected = type(self.default).__name__.replace("str", "string")
            raise PlacewiseError(f"{node.get_name()}: {self.name} takes one {expected}, not {value!r}")
        try:
            node.declare_parameter(self.name, value, self._descriptor(), ignore_override=True)
        except ParameterException as error:
            raise PlacewiseError(
                f"{node.get_name()}: {self.name} is {value}, outside {self.limits}"
            ) from error

    def _descriptor(self) -> ParameterDescriptor:
        descriptor = ParameterDescriptor(description=self.description, dynamic_typing=self.takes_other_types)
        if self.limits and isinstance(self.default, float):
            low, high = map(float, self.limits)
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
        elif self.limits:
            low, high = self.limits
            descriptor.integer_range = [IntegerRange(from_value=low, to_value=high, step=1)]
        return descriptor


SHARED_SETTINGS = (
    Setting("activate_on_start", True, "Configure and activate at once; turn off under a lifecycle manager"),
    Setting("map", "", "A file from `placewise map build`, for the localizer; the others take its preset"),
    Setting("preset", "", "default, fast or paper; a map of another is refused. Empty for the map's"),
    Setting("device", "auto", "auto, cpu, cuda or cuda:N"),
    Setting("threads", 0, "CPU threads for inference; 0 for all cores", (0, 256)),
    Setting("base_frame", BASE_FRAME, "Whose pose is published. If tf_static lacks it, the odometry's child"),
    Setting(
        "camera_mount", "", "x y z roll pitch yaw on the base, in m and rad; empty for tf_static", None, True
    ),
    Setting("act_on_replay", False, "Allow initialpose and auto_start even if a bag player sends the images"),
)
DEFAULTS = {setting.name: setting.default for setting in SHARED_SETTINGS}


def overrides_of(node: Node) -> dict[str, Any]:
    return {name: parameter.value for name, parameter in node._parameter_overrides.items()}


def mount_from(value: Any) -> Mount | None:
    """From six numbers, in a list or a string."""
    try:
        numbers = list(map(float, value.translate(SEPARATORS).split() if isinstance(value, str) else value))
        return Mount.from_numbers(numbers) if numbers else None
    except (TypeError, ValueError) as error:
        raise PlacewiseError(f"camera_mount {value}: {error}") from error


def unused_parameters(node: Node, nodes: Sequence[Node]) -> Iterator[str]:
    """A section for all nodes may hold what only another of them takes."""
    owners = {name: other for other in nodes for name in other.get_parameters_by_prefix("")}
    for name, value in overrides_of(node).items():
        if node.has_parameter(name) or name.startswith(RCLPY_PARAMETERS):
            continue
        if name not in owners:
            yield f"{node.get_name()} has no parameter '{name}'{_suggestion(name, owners)}"
        elif overrides_of(owners[name]).get(name, math.nan) != value:
            yield f"'{name}' has no effect on {node.get_name()}; it belongs to {owners[name].get_name()}"


def misspelt_sections(arguments: Sequence[str]) -> Iterator[str]:
    """Sections that are far from our nodes' names are other nodes'."""
    for path in (Path(value) for flag, value in pairwise(arguments) if flag == "--params-file"):
        for section in _sections(yaml.load(read_text(path), yaml.BaseLoader)):
            if section not in NODE_NAMES and (hint := _suggestion(section, NODE_NAMES, 0.8)):
                yield f"{path}: no node is called '{section}'{hint}"


def _sections(config: Any) -> Iterator[str]:
    for name, inner in config.items() if isinstance(config, Mapping) else ():
        if name != "ros__parameters":
            yield name.rpartition("/")[2]
            yield from _sections(inner)


def _suggestion(name: str, known: Collection[str], likeness: float = 0.6) -> str:
    return "".join(
        f"; did you mean '{match}'?" for match in difflib.get_close_matches(name, known, 1, likeness)
    )
