"""The three nodes on a robot: ros2 launch placewise robot.launch.py map:=FILE"""

from launch.actions import DeclareLaunchArgument
from launch.conditions import IfCondition, UnlessCondition
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.substitutions import FindPackageShare

from launch import LaunchDescription

PACKAGES = ("wbn_place_categorizer", "pole_nbv_planner", "sbow_localizer")
SHIPPED_CONFIG = PathJoinSubstitution([FindPackageShare("placewise"), "config", "placewise.yaml"])
TOPICS = {
    "image": "camera/image_raw",
    "camera_info": "camera/camera_info",
    "odom": "odom",
    "scan": "scan",
    "cmd_vel": "cmd_vel",
}
ARGUMENTS = {
    "map": (None, "A file from `placewise map build`"),
    "config": (SHIPPED_CONFIG, "Parameter file"),
    "device": ("auto", "auto, cpu, cuda or cuda:N"),
    "namespace": ("", "Namespace of the nodes and their topics"),
    "one_process": ("true", "Share one decode and one trunk pass among the nodes"),
    "use_sim_time": ("false", "Follow /clock"),
    **{f"{name}_topic": (topic, f"Use this topic for {topic}") for name, topic in TOPICS.items()},
}


def generate_launch_description() -> LaunchDescription:
    types = {"map": str, "device": str, "use_sim_time": bool}
    shared = {
        "namespace": LaunchConfiguration("namespace"),
        "parameters": [
            LaunchConfiguration("config"),
            {
                name: ParameterValue(LaunchConfiguration(name), value_type=kind)
                for name, kind in types.items()
            },
        ],
        "remappings": [(topic, LaunchConfiguration(f"{name}_topic")) for name, topic in TOPICS.items()],
        "output": "screen",
    }
    one_process = LaunchConfiguration("one_process")
    return LaunchDescription(
        [
            *(
                DeclareLaunchArgument(name, default_value=d, description=text)
                for name, (d, text) in ARGUMENTS.items()
            ),
            Node(
                package="placewise",
                executable="placewise",
                arguments=["nodes"],
                condition=IfCondition(one_process),
                **shared,
            ),
            *(
                Node(package=name, executable=name, condition=UnlessCondition(one_process), **shared)
                for name in PACKAGES
            ),
        ]
    )
