"""A robot in a small room whose sensors, clock and base are not ideal, on real topics."""

import signal
from itertools import pairwise

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import TwistStamped
from lifecycle_msgs.srv import ChangeState
from rclpy.action import ActionClient

from placewise_core.ros import topics
from placewise_msgs.action import Relocalize
from placewise_sim.box_robot import BEAMS, RATES, BoxRobot


@pytest.fixture
def boxed(network, map_file):
    def start(*arguments, robot=(), **parameters):
        network.executor.add_node(robot := BoxRobot(network.namespace, **dict(robot)))
        network.start("placewise", "nodes", "--map", map_file, *arguments, **{"planner": "dqn"} | parameters)
        network.wait(lambda: len(network.heard[topics.STATUS]) > 10)
        return robot

    return start


def search(network, feedback=None, **limits):
    client = ActionClient(network.probe, Relocalize, topics.RELOCALIZE)
    network.wait(client.server_is_ready)
    goal = network.result(client.send_goal_async(Relocalize.Goal(**limits), feedback))
    assert goal.accepted, network.log()
    return goal.get_result_async()


def test_late_sensors_stop_the_robot_and_say_so(network, boxed):
    robot = boxed()
    for sensor in RATES:
        robot.delays = dict.fromkeys(RATES, 0.0) | {sensor: 1.0}
        network.spin(1.5)
        message = network.result(search(network)).result.message
        assert sensor in message
        assert "too old, 1.0 s late" in message
        assert not robot.commands
    robot.delays = dict.fromkeys(RATES, 0.2)
    network.spin(1)
    assert "no move is left" in network.result(search(network)).result.message
    assert 0.05 < robot.least_clearance < 0.35


def test_a_black_obstacle_is_not_free_floor(network, boxed):
    robot = boxed()
    robot.black_beams = np.abs(BEAMS) < 1.2
    network.spin(0.5)
    assert "inf_is_valid" in network.result(search(network, max_distance=1.0)).result.message
    assert not robot.commands


def test_a_node_that_changes_state_never_leaves_the_robot_running(network, boxed):
    robot = boxed(robot={"half_width": 50.0})
    ending = search(network)
    assert all(network.transition("wbn_place_categorizer", label) for label in ("deactivate", "cleanup"))
    network.wait(lambda: robot.velocity[0] > 0.2)
    # Without the categorizer's head, this builds another network.
    assert all(network.transition("sbow_localizer", label) for label in ("deactivate", "activate"))
    network.wait(lambda: robot.velocity[0] > 0.2)
    assert all(network.transition("wbn_place_categorizer", label) for label in ("configure", "activate"))
    network.wait(lambda: robot.velocity[0] > 0.2 or ending.done())
    assert not ending.done()

    client = network.probe.create_client(ChangeState, "pole_nbv_planner/change_state")
    network.wait(client.service_is_ready)
    for label in ("deactivate", "cleanup"):
        (request := ChangeState.Request()).transition.label = label
        client.call_async(request)
    network.wait(ending.done, 20)
    assert ending.result().status == GoalStatus.STATUS_ABORTED
    network.spin(0.3)
    assert robot.velocity == (0, 0)
    assert all(later - then < 0.3 for (then, speed, _), (later, *_) in pairwise(robot.commands) if speed)


def test_a_goal_gets_its_result_when_the_process_is_stopped(network, boxed):
    robot = boxed(robot={"half_width": 50.0})
    ending = search(network)
    network.wait(lambda: robot.velocity[0] > 0.1)
    network.processes[0].send_signal(signal.SIGINT)
    network.wait(ending.done, 20)
    assert ending.result().status == GoalStatus.STATUS_ABORTED


def test_a_slow_simulator_is_driven_by_its_own_clock_and_a_stopped_one_not_at_all(network, boxed):
    robot = boxed(robot={"half_width": 50.0, "speed_of_clock": 0.3}, use_sim_time=True)
    result = network.result(search(network, max_time=3.0)).result
    assert "within 3 s" in result.message
    assert 0.4 < result.distance < 0.9

    ending = search(network)
    network.wait(lambda: robot.velocity[0] > 0.1)
    robot.speed_of_clock = 0.0
    assert "clock stood still" in network.result(ending).result.message
    assert [speed for _, speed, _ in robot.commands[-10:]] == [0] * 10


def test_the_base_gets_the_kind_of_twist_that_it_wants_and_feedback_is_short(network, map_file):
    network.start(
        "placewise", "nodes", "--map", map_file, "--ros-args", "-r", "cmd_vel:=base/cmd_vel", planner="dqn"
    )
    network.wait(lambda: network.diagnosis("camera").name)
    commands, reports = network.listen(TwistStamped, "base/cmd_vel"), []
    network.executor.add_node(BoxRobot(network.namespace))
    network.wait(lambda: len(network.heard[topics.STATUS]) > 10)
    result = network.result(search(network, reports.append, max_time=2.0)).result
    assert any(command.twist.linear.x for command in commands)
    assert "enable_stamped_cmd_vel" not in network.log()
    assert {len(report.feedback.status.candidate_keyframes) for report in reports} == {0}
    assert result.status.candidate_keyframes


def test_a_problem_that_comes_and_goes_is_logged_once_by_the_node_that_it_concerns(network, boxed):
    robot = boxed()
    for _ in range(2):
        robot.silent = {"odometry"}
        network.wait(lambda: "no odometry" in network.diagnosis("camera").message)
        robot.silent = set()
        network.wait(lambda: "no odometry" not in network.diagnosis("camera").message)
    (line,) = (line for line in network.log().splitlines() if "no odometry" in line)
    assert "pole_nbv_planner]" in line
    assert "wbn_place_categorizer]" not in network.log()
