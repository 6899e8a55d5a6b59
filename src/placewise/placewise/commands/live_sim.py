"""`placewise sim`, and the two steps of it that the launch file uses: `sim prepare` and `sim relay`."""

import math
import shutil
from argparse import Namespace
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import numpy as np
import rclpy
from sensor_msgs.msg import Image

from placewise.commands.output import given
from placewise.demo.story import describe
from placewise.reports.animation import save_animation
from placewise.sightings import Lookout
from placewise.supervision import print_look, supervised
from placewise.trials.episode import MAX_ERROR, MAX_YAW_ERROR
from placewise_core.errors import PlacewiseError
from placewise_core.messages import planar_pose, seconds
from placewise_core.ros import topics
from placewise_core.ros.process import ros_context
from placewise_msgs.action import Relocalize
from placewise_sim import MAP_NAME, WORLD_FILE
from placewise_sim.gazebo import gazebo_server
from placewise_sim.isolation import isolate
from placewise_sim.processes import running
from placewise_sim.recorder import drive
from placewise_sim.relay import Relay
from placewise_sim.sdf import Rig, write_world
from placewise_sim.worlds import WORLDS, Scenery
from sbow_localizer.maps.keyframes import choose_keyframes
from sbow_localizer.maps.map_file import save_map
from sbow_localizer.presets import map_builder

LIVE_RIG = Rig(frame_rate=7.0, scan_rate=7.0, anti_aliasing=0, speed=1.0)


def prepare(options: Namespace) -> tuple[Scenery, Path]:
    """Writes the day's map, and the world with the robot dropped somewhere in it."""
    isolate()
    folder = options.output.absolute() / WORLD_FILE.parent
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    if not options.no_map:
        print(f"Mapping {options.world} {options.seed} by day", flush=True)
        lookout = Lookout(options.device, options.preset)
        by_day = choose_keyframes(drive(options.world, options.seed, "day", options.length))
        save_map(map_builder(options.preset)("day", lookout.watch(by_day)), options.output / MAP_NAME)
    scenery = WORLDS[options.world](folder, options.seed, options.condition)
    random = np.random.default_rng(options.start)
    start = scenery.free_pose(random, random.uniform(-math.pi, math.pi), options.length)
    return scenery, write_world(scenery, start, LIVE_RIG)


def relay(options: Namespace) -> None:
    with ros_context(options.ros_args), closing(Relay()) as node, suppress(KeyboardInterrupt):
        rclpy.spin(node)


def run(options: Namespace) -> None:
    scenery, world = prepare(options)
    parameters = given(options, "device", "planner") | {"use_sim_time": True, "inf_is_valid": True}
    print(f"Dropping the robot somewhere near the route, in {options.condition}", flush=True)
    with ExitStack() as stack:
        stack.enter_context(gazebo_server(world, paused=False))
        if options.gui:
            stack.enter_context(running(["gz", "sim", "-g"], world.with_name("gui.log")))
        stack.enter_context(ros_context([]))
        robot = stack.enter_context(closing(Relay()))
        nodes = stack.enter_context(supervised(robot, options.output / MAP_NAME, parameters))
        nodes.listen(Image, topics.IMAGE)
        looks = []

        def on_look(report: Relocalize.Feedback | Relocalize.Result) -> None:
            looks.append(seconds(report.status.header.stamp))
            print_look(report, nodes.output(topics.CATEGORY, report.status))

        result = nodes.relocalize(Relocalize.Goal(), on_look)
        pose = planar_pose(nodes.output(topics.POSE, result.status).pose.pose) if result.localized else None
    animation = options.output / "search.gif"
    save_animation(animation, scenery, nodes.heard, robot.truth, looks[0], looks[-1])
    truth = robot.truth.at(looks[-1])
    assert truth
    print(f"Animation:      {animation}\nTrue pose:      {describe(truth)}")
    if pose is None:
        raise PlacewiseError(f"no fix: {result.message}")
    error, yaw_error = truth.distance_to(pose), truth.angle_to(pose)
    print(f"Estimated pose: {describe(pose)}")
    print(
        f"Error:          {error:.2f} m, {math.degrees(yaw_error):.1f}°, after {looks[-1] - looks[0]:.1f} s"
    )
    if error > MAX_ERROR or yaw_error > MAX_YAW_ERROR:
        raise PlacewiseError("the fix is wrong")
