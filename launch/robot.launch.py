"""The three nodes on a robot: ros2 launch placewise robot.launch.py map:=FILE"""

from launch import LaunchDescription
from placewise.launching import description, nodes


def generate_launch_description() -> LaunchDescription:
    return description(nodes, use_sim_time=("", "Follow /clock; empty leaves it to the config"))
