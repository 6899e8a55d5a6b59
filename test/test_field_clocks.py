"""Clocks and stamps as bags and simulators really give them, on real topics."""

import time

import psutil
import pytest
from ros_harness import Robot
from rosgraph_msgs.msg import Clock

from placewise_core.ros import topics
from placewise_core.ros.conversions import time_message


def summary(statuses):
    return [(s.header.stamp, s.state, s.keyframe, round(s.confidence, 4), round(s.x, 3)) for s in statuses]


@pytest.mark.parametrize("step", [0.5, 0.05])
def test_the_second_lap_of_a_loop_equals_the_first(network, localizer_node, dusk, step):
    robot, frames = Robot(network, stamp=500), [dusk[index] for index in range(20, 32)]
    robot.drive([dusk[100], dusk[101]])
    laps = []
    for _ in range(2):
        robot.stamp, start = 100, len(network.heard[topics.STATUS])
        for frame in frames:
            robot.publish(frame, step)
            robot.answers(seconds=0.5)
        assert robot.answers()
        laps.append(summary(network.heard[topics.STATUS][start:]))
    assert len(laps[0]) == len(frames)
    assert laps[0] == laps[1]


@pytest.mark.parametrize("delay", [0.4, 30])
def test_one_late_frame_is_skipped_and_resets_nothing(network, localizer_node, dusk, delay):
    robot, frames = Robot(network), [dusk[index] for index in range(20, 34)]
    before = robot.drive(frames)[-1]
    robot.stamp -= delay
    robot.images.publish(late := robot.picture(dusk[100]))
    network.spin(0.2)
    robot.stamp += delay
    after = robot.show(frames[-1])[0]
    assert (after.state, after.keyframe) == ("localized", before.keyframe)
    assert after.confidence == pytest.approx(before.confidence, abs=1e-5)
    assert late.header.stamp not in [status.header.stamp for status in network.heard[topics.STATUS]]
    network.wait(lambda: network.figure("late") == 1)


@pytest.mark.parametrize(
    ("use_sim_time", "warning"),
    [(True, "use_sim_time is on, but nothing publishes /clock"), (False, "use_sim_time is off, but images")],
)
def test_the_wrong_clock_is_named(network, map_file, day, use_sim_time, warning):
    network.start("sbow_localizer", map=map_file, use_sim_time=use_sim_time)
    robot = Robot(network)
    while "use_sim_time" not in network.log():
        assert robot.stamp < 400
        robot.show(day[5])
        network.spin(0.1)
    assert warning in network.log()


def test_a_fast_clock_is_followed_without_waking_the_nodes_for_each_tick(network, map_file):
    process = psutil.Process(network.start("placewise", "nodes", "--map", map_file, use_sim_time=True).pid)
    clock = network.probe.create_publisher(Clock, topics.CLOCK, 10)
    network.wait(lambda: network.diagnosis("camera").name)
    wakes = process.num_ctx_switches().voluntary  # of the executor's thread
    for tick in range(2000):
        clock.publish(Clock(clock=time_message(50 + tick / 1000)))
        time.sleep(0.001)
    assert process.num_ctx_switches().voluntary - wakes < 400
    network.wait(lambda: network.heard[topics.DIAGNOSTICS][-1].header.stamp.sec == 51)
