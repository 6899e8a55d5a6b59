"""What the launch files share. `ros2 launch` imports it, so it needs nothing from pip."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ament_index_python import get_package_share_path
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from placewise_core.ros import topics

Given = Mapping[str, str]

CONFIG = get_package_share_path("placewise") / "config"
TOPICS = {
    "image_topic": topics.IMAGE,
    "camera_info_topic": topics.CAMERA_INFO,
    "odom_topic": topics.ODOMETRY,
    "scan_topic": topics.SCAN,
    "cmd_vel_topic": topics.VELOCITY,
}
ARGUMENTS: dict[str, tuple[str | None, str]] = {
    "map": ("", "A file from `placewise map build`"),
    "config": (str(CONFIG / "placewise.yaml"), "Parameter file"),
    "device": ("", "auto, cpu, cuda or cuda:N; empty leaves it to the config"),
    "namespace": ("", "Namespace of the nodes and their topics"),
    "one_process": ("true", "Share one decode and one trunk pass among the nodes"),
    "rviz": ("false", "Start RViz too"),
    **{name: (topic, f"Use this topic for {topic}") for name, topic in TOPICS.items()},
}
PARAMETERS = {"map": str, "device": str, "use_sim_time": bool, "act_on_replay": bool}
OWN_TRANSFORMS = [(f"/{topic}", topic) for topic in (topics.TRANSFORMS, topics.STATIC_TRANSFORMS)]


def description(
    actions: Callable[[Given], list[Any]], **arguments: tuple[str | None, str]
) -> LaunchDescription:
    """Each further argument is a default and a description."""
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=text)
        for name, (default, text) in (ARGUMENTS | arguments).items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=lambda c: actions(c.launch_configurations))])


def is_on(given: Given, name: str) -> bool:
    if given[name].lower() not in ("true", "1", "false", "0"):
        raise ValueError(f"{name}:={given[name]}: expected true or false")
    return given[name].lower() in ("true", "1")


def remappings(given: Given) -> list[tuple[str, str]]:
    return [(topic, given[name]) for name, topic in TOPICS.items()]


def command(given: Given, *arguments: str, **options: Any) -> Node:
    return _node(given, "placewise", "placewise", arguments=arguments, **options)


def nodes(given: Given) -> list[Node]:
    """An argument that is left empty does not override the config."""
    if not (config := Path(given["config"]).expanduser()).is_file():
        raise FileNotFoundError(f"config:={config}: no such file")
    values = {
        name: is_on(given, name) if kind is bool else ParameterValue(given[name], value_type=str)
        for name, kind in PARAMETERS.items()
        if given.get(name)
    }
    shared = {"parameters": [config, values] if values else [config]}
    if is_on(given, "one_process"):
        started = [command(given, "nodes", **shared)]
    else:
        started = [_node(given, name, name, **shared) for name in topics.NODE_NAMES]
    if is_on(given, "rviz"):
        view = {"arguments": ["-d", str(CONFIG / "placewise.rviz")], "remappings": OWN_TRANSFORMS}
        clock = [{"use_sim_time": values.get("use_sim_time", False)}]
        started.append(
            Node(package="rviz2", executable="rviz2", namespace=given["namespace"], parameters=clock, **view)
        )
    return started


def _node(given: Given, package: str, executable: str, **options: Any) -> Node:
    shared = {"namespace": given["namespace"], "remappings": remappings(given), "output": "screen"}
    return Node(package=package, executable=executable, **shared | options)
