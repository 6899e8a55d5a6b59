"""Map a Gazebo world by day, and let a lost robot find itself in it: ros2 launch placewise sim.launch.py"""

import uuid
from pathlib import Path

from ament_index_python import get_packages_with_prefixes
from launch.actions import ExecuteProcess, RegisterEventHandler, SetEnvironmentVariable, Shutdown
from launch.event_handlers import OnProcessExit
from launch_ros.actions import Node

from launch import LaunchDescription
from placewise.launching import CONFIG, OWN_TRANSFORMS, Given, command, description, is_on, nodes
from placewise_sim import MAP_NAME, MOUNTS, WORLD_FILE

# Gazebo's topic, its two types with the direction between them, and the argument that names it in ROS.
BRIDGED = (
    ("/camera", "sensor_msgs/msg/Image[gz.msgs.Image", "image_topic"),
    ("/camera_info", "sensor_msgs/msg/CameraInfo[gz.msgs.CameraInfo", "camera_info_topic"),
    ("/odom", "nav_msgs/msg/Odometry[gz.msgs.Odometry", "odom_topic"),
    ("/scan", "sensor_msgs/msg/LaserScan[gz.msgs.LaserScan", "scan_topic"),
    ("/cmd_vel", "geometry_msgs/msg/Twist]gz.msgs.Twist", "cmd_vel_topic"),
)
CLOCK = "/clock@rosgraph_msgs/msg/Clock[gz.msgs.Clock"


def connection(given: Given) -> list[Node]:
    if "ros_gz_bridge" not in get_packages_with_prefixes():
        return [command(given, "sim", "relay")]
    bridge = Node(
        package="ros_gz_bridge",
        executable="parameter_bridge",
        namespace=given["namespace"],
        arguments=[CLOCK, *(f"{topic}@{types}" for topic, types, _ in BRIDGED)],
        remappings=[(topic, given[name]) for topic, _, name in BRIDGED],
    )
    mounts = [
        Node(
            package="tf2_ros",
            executable="static_transform_publisher",
            namespace=given["namespace"],
            arguments=f"--x {x} --y {y} --z {z} --frame-id base_link --child-frame-id {frame}".split(),
            remappings=OWN_TRANSFORMS,
        )
        for frame, (x, y, z) in MOUNTS.items()
    ]
    return [bridge, *mounts]


def simulate(given: Given) -> list:
    folder = Path(given["output"]).expanduser().absolute()
    options = [f"--{name}={given[name]}" for name in ("world", "condition", "seed", "device") if given[name]]
    options += [f"--output={folder}", *["--no-map"] * bool(given["map"])]
    prepare = ExecuteProcess(cmd=["placewise", "sim", "prepare", *options], output="screen")
    window = [] if is_on(given, "gui") else ["-s", "--headless-rendering"]
    started = [
        ExecuteProcess(cmd=["gz", "sim", "-r", *window, str(folder / WORLD_FILE)], on_exit=Shutdown()),
        *connection(given),
        *nodes({**given, "map": given["map"] or str(folder / MAP_NAME), "use_sim_time": "true"}),
    ]
    after = OnProcessExit(
        target_action=prepare, on_exit=lambda event, _: Shutdown() if event.returncode else started
    )
    return [
        SetEnvironmentVariable("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST"),
        SetEnvironmentVariable("GZ_IP", "127.0.0.1"),
        SetEnvironmentVariable("GZ_PARTITION", f"placewise_{uuid.uuid4().hex}"),
        RegisterEventHandler(after),
        prepare,
    ]


def generate_launch_description() -> LaunchDescription:
    return description(
        simulate,
        map=("", "A map of this world from an earlier run; empty to make one"),
        config=(str(CONFIG / "sim.yaml"), "Parameter file"),
        world=("campus", "campus, building, offices, offices_upstairs or street"),
        condition=("night", "day, dusk, night or winter"),
        seed=("0", "Chooses the world"),
        output=("sim-output", "Folder for the map and the world"),
        gui=("false", "Show Gazebo's window"),
        namespace=("placewise_sim", "Keeps the simulated robot's cmd_vel apart from a real one's"),
    )
