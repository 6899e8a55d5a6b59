"""Map a Gazebo world by day, and let a lost robot find itself in it: ros2 launch placewise sim.launch.py"""

import uuid
from pathlib import Path

from ament_index_python import get_package_share_path, get_packages_with_prefixes
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    IncludeLaunchDescription,
    OpaqueFunction,
    RegisterEventHandler,
    SetEnvironmentVariable,
    Shutdown,
)
from launch.event_handlers import OnProcessExit
from launch_ros.actions import Node

from launch import LaunchContext, LaunchDescription

ARGUMENTS = {
    "world": ("campus", "campus, building or street"),
    "condition": ("night", "day, dusk, night or winter"),
    "seed": ("0", "Chooses the world"),
    "output": ("sim-output", "Folder for the map and the world"),
    "gui": ("false", "Show Gazebo's window"),
    "device": ("auto", "auto, cpu, cuda or cuda:N"),
    "namespace": ("placewise_sim", "Keeps the simulated robot's cmd_vel apart from a real one's"),
    "one_process": ("true", "Share one decode and one trunk pass among the nodes"),
}
# Gazebo's topic, its two types with the direction between them, and the topic in ROS.
BRIDGED = (
    ("/camera", "sensor_msgs/msg/Image[gz.msgs.Image", "camera/image_raw"),
    ("/camera_info", "sensor_msgs/msg/CameraInfo[gz.msgs.CameraInfo", "camera/camera_info"),
    ("/odom", "nav_msgs/msg/Odometry[gz.msgs.Odometry", "odom"),
    ("/scan", "sensor_msgs/msg/LaserScan[gz.msgs.LaserScan", "scan"),
    ("/cmd_vel", "geometry_msgs/msg/Twist]gz.msgs.Twist", "cmd_vel"),
)


def connection(namespace: str) -> list[Node]:
    if "ros_gz_bridge" not in get_packages_with_prefixes():
        return [
            Node(package="placewise", executable="placewise", arguments=["sim", "relay"], namespace=namespace)
        ]
    return [
        Node(
            package="ros_gz_bridge",
            executable="parameter_bridge",
            namespace=namespace,
            arguments=[f"{topic}@{types}" for topic, types, _ in BRIDGED],
            remappings=[(topic, name) for topic, _, name in BRIDGED],
        ),
        Node(
            package="tf2_ros",
            executable="static_transform_publisher",
            namespace=namespace,
            arguments=["--x", "0.1", "--frame-id", "base_link", "--child-frame-id", "laser"],
            remappings=[("/tf_static", "tf_static")],
        ),
    ]


def simulate(context: LaunchContext) -> list:
    given = context.launch_configurations
    folder = Path(given["output"]).expanduser().absolute()
    options = [f"--{name}={given[name]}" for name in ("world", "condition", "seed", "device")]
    prepare = ExecuteProcess(
        cmd=["placewise", "sim", "prepare", *options, f"--output={folder}"], output="screen"
    )
    window = [] if given["gui"].lower() in ("true", "1") else ["-s", "--headless-rendering"]
    config = get_package_share_path("placewise") / "config" / "sim.yaml"
    started = [
        ExecuteProcess(
            cmd=["gz", "sim", "-r", *window, str(folder / "placewise_world" / "world.sdf")],
            on_exit=Shutdown(),
        ),
        *connection(given["namespace"]),
        IncludeLaunchDescription(
            str(Path(__file__).with_name("robot.launch.py")),
            launch_arguments={"map": str(folder / "day.map"), "config": str(config)}.items(),
        ),
    ]
    after = OnProcessExit(
        target_action=prepare, on_exit=lambda event, _: Shutdown() if event.returncode else started
    )
    return [RegisterEventHandler(after), prepare]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            *(
                DeclareLaunchArgument(name, default_value=d, description=text)
                for name, (d, text) in ARGUMENTS.items()
            ),
            SetEnvironmentVariable("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST"),
            SetEnvironmentVariable("GZ_IP", "127.0.0.1"),
            SetEnvironmentVariable("GZ_PARTITION", f"placewise_{uuid.uuid4().hex}"),
            OpaqueFunction(function=simulate),
        ]
    )
