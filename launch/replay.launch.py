"""The three nodes on a recording: ros2 launch placewise replay.launch.py map:=FILE recording:=PATH"""

from pathlib import Path

from launch.actions import Shutdown

from launch import LaunchDescription
from placewise.launching import Given, command, description, is_on, nodes, remappings
from placewise_core.ros import topics


def replay(given: Given) -> list:
    arguments = [str(Path(given["recording"]).expanduser().absolute()), f"--rate={given['rate']}"]
    arguments += ["--loop"] * is_on(given, "loop")
    for name in ("image", "odom"):
        if topic := given[f"recorded_{name}_topic"]:
            arguments.append(f"--{name}-topic={topic}")
    renamed = [*remappings(given), (topics.COMPRESSED, f"{given['image_topic']}/compressed")]
    player = command(given, "bag", "play", *arguments, remappings=renamed, on_exit=Shutdown())
    return [*nodes({**given, "use_sim_time": "true"}), player]


def generate_launch_description() -> LaunchDescription:
    return description(
        replay,
        recording=(None, "A bag, a COLD or NCLT sequence, a video or a folder of images"),
        recorded_image_topic=("", "The camera, in a bag that has several"),
        recorded_odom_topic=("", "Likewise the odometry"),
        rate=("1.0", "Times the recorded speed"),
        loop=("false", "Start again at the end"),
        namespace=("placewise_replay", "Keeps the recording's topics and TF apart from a real robot's"),
        act_on_replay=("false", "Allow initialpose and auto_start"),
    )
