import re
import subprocess

import numpy as np
import pytest
from helpers import PLACEWISE, excerpt, succeed
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.parameter import Parameter
from ros_harness import NODES, PER_FRAME, Robot
from sensor_msgs.msg import Image
from visualization_msgs.msg import MarkerArray

from placewise.sightings import Lookout
from placewise_core.messages import planar_pose, seconds
from placewise_core.ros import topics


def test_a_played_recording_gets_all_outputs_and_right_poses(network, map_file, dusk, tmp_path):
    frames = range(20, 60)
    network.start("placewise", "nodes", "--map", map_file)
    network.wait(lambda: network.probe.count_subscribers(topics.IMAGE))
    player = network.start("placewise", "bag", "play", excerpt(dusk, frames, tmp_path / "drive"), "--fps", 5)
    network.wait(lambda: player.poll() is not None)
    assert player.returncode == 0
    truth = {dusk.stamps[index]: dusk.poses[index] for index in frames}
    for topic in PER_FRAME:
        assert len({seconds(message.header.stamp) for message in network.heard[topic]} & set(truth)) >= 36
    poses = network.heard[topics.POSE]
    localized = [
        status.header.stamp for status in network.heard[topics.STATUS] if status.state == "localized"
    ]
    assert [pose.header.stamp for pose in poses] == localized
    assert len(poses) >= 20
    for pose in poses:
        assert pose.header.frame_id == "map"
        assert planar_pose(pose.pose.pose).distance_to(truth[seconds(pose.header.stamp)]) < 1.5
        assert (np.diag(pose.pose.covariance.reshape(6, 6)) > 0).all()
    category = network.heard[topics.CATEGORY][-1]
    assert sum(category.probabilities) == pytest.approx(1, abs=1e-4)
    assert sum(category.domain_weights) == pytest.approx(1, abs=1e-4)
    assert len(category.domains) == len(category.domain_weights) > 1
    assert not network.heard[topics.VELOCITY]


def test_three_processes_answer_as_one_does(network, map_file, day):
    robot = Robot(network)
    together = network.start("placewise", "nodes", "--map", map_file)
    category, landmarks, status = robot.show_picture(day[30].image)
    assert network.probe.count_subscribers(topics.IMAGE) == 1
    together.terminate()
    assert together.wait(30) == 0
    for package in NODES:
        network.start(package, map=map_file)
    alone = robot.show_picture(day[30].image)
    np.testing.assert_allclose(alone[0].probabilities, category.probabilities, atol=0.02)
    assert alone[1].poles[0].x == pytest.approx(landmarks.poles[0].x, abs=0.5)
    assert (alone[2].x, alone[2].y, alone[2].yaw) == pytest.approx((status.x, status.y, status.yaw), abs=0.01)
    assert (alone[2].keyframe, alone[2].state) == (status.keyframe, status.state) == ("030.jpg", "localized")


def test_each_node_survives_its_lifecycle_while_the_others_go_on(network, map_file, day):
    network.start("placewise", "nodes", "--map", map_file)
    robot = Robot(network)
    robot.show_picture(day[5].image)
    for node, topic in zip(NODES, PER_FRAME, strict=True):
        assert network.transition(node, "deactivate")
        assert network.transition(node, "cleanup")
        before = len(network.heard[topic])
        robot.show_picture(day[5].image, [other for other in PER_FRAME if other != topic])
        assert len(network.heard[topic]) == before
        assert network.transition(node, "configure")
        assert network.transition(node, "activate")
        robot.show_picture(day[5].image)
    for node in NODES:
        assert network.transition(node, "shutdown")
    network.wait(lambda: not network.probe.count_subscribers(topics.IMAGE))


def test_a_node_may_join_while_frames_are_under_way(network, map_file, day):
    network.start("placewise", "nodes", "--map", map_file, activate_on_start=False)
    robot, frame = Robot(network), day[5]
    network.probe.create_timer(0.01, lambda: robot.images.publish(robot.picture(frame)))
    network.probe.create_timer(0.01, robot.next_header)
    for node, topic in zip(NODES, PER_FRAME, strict=True):
        assert network.transition(node, "configure")
        assert network.transition(node, "activate")
        network.wait(lambda topic=topic: len(network.heard[topic]) > 2)
    for node in NODES:
        assert network.transition(node, "deactivate")
    assert network.processes[0].poll() is None


def test_a_managed_node_recovers_from_a_failed_configure(network, map_file, day):
    def set_map():
        request = SetParameters.Request(parameters=[Parameter("map", value=str(map_file)).to_parameter_msg()])
        return network.call(SetParameters, "sbow_localizer/set_parameters", request).results[0].successful

    network.start("sbow_localizer", activate_on_start=False, map="absent.map")
    assert not network.transition("sbow_localizer", "configure")
    assert "absent.map: no such file" in network.log()
    assert set_map()
    assert network.transition("sbow_localizer", "configure")
    assert not set_map()
    assert network.transition("sbow_localizer", "activate")
    assert Robot(network).show_picture(day[5].image, [topics.STATUS])[0].keyframe == "005.jpg"


def test_a_config_as_people_save_it_is_read_and_its_mistakes_are_reported(network, map_file, tmp_path):
    lines = [
        "\ufeff/**:\n  ros__parameters:\n    max_time: 30\n    camera_mount: [0.1, 0.0, 0.3, 0.0, 0.0, 0.0]",
        "/**/pole_nbv_planner:\n  ros__parameters:\n    robot_raduis: 0.4",
        "/**/sbow_localizer:\n  ros__parameters:\n    max_speed: 0.1",
        "/**/sbow_localiser:\n  ros__parameters:\n    publish_tf: true",
        "amcl:\n  ros__parameters:\n    alpha1: 0.2",
    ]
    (config := tmp_path / "config.YAML").write_bytes("\n\n".join(lines).replace("\n", "\r\n").encode())
    network.start("placewise", "nodes", "--map", map_file, "--ros-args", "--params-file", config)
    network.wait(lambda: "it belongs to pole_nbv_planner" in network.log())
    assert "no parameter 'robot_raduis'; did you mean 'robot_radius'?" in network.log()
    assert "no node is called 'sbow_localiser'" in network.log()
    assert not re.search("max_time|amcl|camera_mount", network.log())
    network.wait(lambda: "robot_raduis" in network.diagnosis("pole_nbv_planner: state").message)
    asked = GetParameters.Request(names=["max_time"])
    assert network.call(GetParameters, "pole_nbv_planner/get_parameters", asked).values[0].double_value == 30


def test_debug_images_and_markers_come_to_whoever_subscribes(network, map_file, day):
    network.start("placewise", "nodes", "--map", map_file)
    images = [network.listen(Image, f"{node}/debug_image") for node in NODES]
    markers = [network.listen(MarkerArray, f"{node}/markers") for node in NODES]
    robot = Robot(network)
    while not all(images + markers):
        robot.show(day[30])
    assert [heard[-1].width for heard in images] == [560, 560, 1120]
    assert "outdoor" in markers[0][-1].markers[0].text
    best, _, keyframes = markers[2][0].markers
    assert planar_pose(best.pose).distance_to(day.poses[30]) < 0.1
    assert (keyframes.header.frame_id, len(keyframes.points)) == ("map", len(day))


def test_a_paper_map_brings_its_detector_to_a_planner_in_another_process(network, day, tmp_path):
    succeed("map", "build", excerpt(day, range(5), tmp_path / "a"), "--preset", "paper", "-o", tmp_path / "m")
    network.start("pole_nbv_planner", map=tmp_path / "m")
    (landmarks,) = Robot(network).show(day[30], outputs=[topics.LANDMARKS])
    expected = Lookout(preset="paper").see(day[30])[2]
    assert landmarks.poles[0].score == pytest.approx(expected[0].score, abs=0.01)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "has no map"),
        (["--map", "absent.map"], "absent.map"),
        (["--ros-args", "-p", "max_speed:=9.0"], "max_speed is 9.0, outside"),
        (["--ros-args", "-p", "auto_start:=often"], "auto_start takes one bool"),
    ],
)
def test_nodes_that_cannot_start_say_why_in_one_line(arguments, cause):
    result = subprocess.run([*PLACEWISE, "nodes", *arguments], capture_output=True, text=True, timeout=120)
    assert result.returncode == 1
    assert cause in result.stderr
    assert len(result.stderr.splitlines()) == 1
