"""The planner's moves, on real topics. A covered lens keeps the robot lost for as long as a test needs."""

import math
import signal

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import TransformStamped, TwistStamped
from helpers import excerpt
from rclpy.action import ActionClient
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from placewise_core.geometry import Pose
from placewise_core.images import encode_jpeg
from placewise_core.recordings.folder import ImageFolder
from placewise_core.ros import topics
from placewise_core.ros.sensors import SensorPublisher
from placewise_core.ros.subscriptions import LATCHED
from placewise_msgs.action import Relocalize
from placewise_sim.replay_robot import ReplayRobot


@pytest.fixture
def lost_robot(network, map_file, dusk, tmp_path):
    folder = excerpt(dusk, range(40), tmp_path / "covered")
    for image in folder.glob("*.jpg"):
        image.write_bytes(encode_jpeg(np.zeros((48, 64, 3), np.uint8)))

    def start(**parameters):
        robot = ReplayRobot(ImageFolder(folder), 0, namespace=network.namespace)
        network.executor.add_node(robot)
        network.start("placewise", "nodes", "--map", map_file, **{"planner": "dqn"} | parameters)
        network.wait(lambda: len(network.heard[topics.STATUS]) > 10)
        return robot

    return start


def send_goal(network, **limits):
    client = ActionClient(network.probe, Relocalize, topics.RELOCALIZE)
    network.wait(client.server_is_ready)
    return network.result(client.send_goal_async(Relocalize.Goal(**limits)))


def speeds(network):
    return [command.linear.x for command in network.heard[topics.VELOCITY]]


def assert_stopped_and_silent(network):
    network.spin(0.5)
    count = len(speeds(network))
    network.spin(0.5)
    assert speeds(network)[count - 1 :] == [0.0]


def test_a_scan_is_obeyed_once_its_mount_is_known_and_its_loss_stops_the_robot(network, lost_robot):
    lost_robot(inf_is_valid=True)
    scans, ranges = network.probe.create_publisher(LaserScan, topics.SCAN, 1), [math.inf] * 360

    def publish():
        header = Header(stamp=network.probe.get_clock().now().to_msg(), frame_id="laser")
        scans.publish(LaserScan(header=header, angle_increment=math.tau / 360, range_max=8.0, ranges=ranges))

    timer = network.probe.create_timer(0.05, publish)
    network.wait(lambda: "tf_static does not join 'laser' to 'base_link'" in network.log())
    ending = network.result(send_goal(network).get_result_async())
    assert ending.status == GoalStatus.STATUS_ABORTED
    assert "allow_blind_moves" in ending.result.message
    assert not speeds(network)

    backwards = TransformStamped(header=Header(frame_id="base_link"), child_frame_id="laser")
    backwards.transform.rotation.z, backwards.transform.rotation.w = 1.0, 0.0
    network.probe.create_publisher(TFMessage, "tf_static", LATCHED).publish(TFMessage(transforms=[backwards]))
    network.spin(1.5)
    ending = send_goal(network).get_result_async()
    network.wait(lambda: any(speeds(network)[3:]))
    ranges[180] = 0.3
    assert "no move is left" in network.result(ending).result.message
    assert_stopped_and_silent(network)

    ranges[180] = math.inf
    network.spin(0.5)
    ending = send_goal(network).get_result_async()
    network.wait(lambda: speeds(network)[-1] > 0)
    timer.cancel()
    assert "no laser scan" in network.result(ending).result.message
    assert_stopped_and_silent(network)


def test_a_search_keeps_to_its_limits_and_admits_failure(network, lost_robot, dusk):
    robot = lost_robot(allow_blind_moves=True, max_speed=0.6)
    assert not speeds(network)
    assert not send_goal(network, max_distance=float("nan")).accepted
    goal = send_goal(network, max_distance=1.5)
    assert not send_goal(network).accepted
    ending = network.result(goal.get_result_async())
    assert ending.status == GoalStatus.STATUS_ABORTED
    assert not ending.result.localized
    assert ending.result.distance == pytest.approx(1.5, abs=0.15)
    assert_stopped_and_silent(network)
    assert dusk.poses[0].distance_to(dusk.poses[max(robot.shown.values())]) == pytest.approx(1.5, abs=0.4)
    assert 0 < max(speeds(network)) <= 0.6
    assert min(speeds(network)) == 0
    assert not network.heard[topics.POSE]


@pytest.mark.parametrize("way_out", ["cancel", "interrupt", "terminate", "deactivate", "shutdown", "sensors"])
def test_every_way_out_of_a_move_stops_the_robot(network, lost_robot, way_out):
    robot = lost_robot(allow_blind_moves=True)
    goal = send_goal(network)
    ending = goal.get_result_async()
    network.wait(lambda: any(speeds(network)[3:]))
    if way_out in ("interrupt", "terminate"):
        network.processes[0].send_signal(signal.SIGINT if way_out == "interrupt" else signal.SIGTERM)
        network.wait(lambda: network.processes[0].poll() == 0)
    elif way_out == "cancel":
        goal.cancel_goal_async()
        assert network.result(ending).status == GoalStatus.STATUS_CANCELED
    elif way_out == "sensors":
        network.executor.remove_node(robot)
        assert "for 2 s" in network.result(ending).result.message
    else:
        assert network.transition("pole_nbv_planner", way_out)
        if way_out == "deactivate":
            assert network.result(ending).status == GoalStatus.STATUS_ABORTED
    assert_stopped_and_silent(network)


@pytest.mark.parametrize("lost", ["odometry", "camera", "fresh camera"])
def test_losing_one_sensor_halts_the_robot_long_before_the_search_fails(network, map_file, dusk, lost):
    sensors, silent, covered, taken = SensorPublisher(network.probe), set(), dusk[0], []
    covered.image[:] = 0

    def publish():
        stamp = network.probe.get_clock().now().to_msg()
        if "odometry" not in silent:
            sensors.publish_odometry(stamp, Pose(0.01 * len(speeds(network)), 0, 0))
        if "fresh camera" not in silent:  # otherwise its driver hangs, and repeats its last frame
            taken[:] = [stamp]
        if "camera" not in silent:
            sensors.publish_picture(taken[0], covered)

    network.probe.create_timer(0.05, publish)
    network.start("placewise", "nodes", "--map", map_file, planner="dqn", allow_blind_moves=True)
    network.wait(lambda: len(network.heard[topics.STATUS]) > 10)
    ending = send_goal(network).get_result_async()
    network.wait(lambda: any(speeds(network)[3:]))
    silent.add(lost)
    assert lost.split()[-1] in network.result(ending).result.message
    assert speeds(network)[-10:] == [0] * 10


def test_a_goal_without_odometry_is_rejected(network, map_file, dusk):
    sensors = SensorPublisher(network.probe)
    network.probe.create_timer(
        0.1, lambda: sensors.publish_picture(network.probe.get_clock().now().to_msg(), dusk[0])
    )
    network.start("placewise", "nodes", "--map", map_file, allow_blind_moves=True, auto_start=True)
    network.wait(lambda: len(network.heard[topics.STATUS]) > 10)
    assert not send_goal(network).accepted
    assert "goal rejected: no odometry" in network.log()
    assert not speeds(network)


def test_auto_start_only_turns_without_a_scan_and_has_stamped_commands(network, map_file, dusk):
    stamped = []
    network.probe.create_subscription(TwistStamped, "stamped", stamped.append, 10)
    sensors = SensorPublisher(network.probe)
    covered = dusk[0]
    covered.image[:] = 0

    def publish():
        stamp = network.probe.get_clock().now().to_msg()
        sensors.publish_odometry(stamp, covered.odometry)
        sensors.publish_picture(stamp, covered)

    network.probe.create_timer(0.1, publish)
    parameters = {"auto_start": True, "enable_stamped_cmd_vel": True}
    network.start(
        "placewise", "nodes", "--map", map_file, "--ros-args", "-r", "cmd_vel:=stamped", **parameters
    )
    network.wait(lambda: stamped)
    assert stamped[0].twist.linear.x == 0
    assert stamped[0].twist.angular.z != 0
    assert stamped[0].header.stamp.sec > 0
