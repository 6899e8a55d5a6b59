import subprocess
import time
from itertools import count

import numpy as np
import pytest
from helpers import PLACEWISE, excerpt
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data
from ros_harness import NODES, PER_FRAME
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from placewise_core.images import encode_jpeg
from placewise_core.messages import planar_pose, seconds
from placewise_core.ros import topics
from placewise_core.ros.conversions import image_message, time_message


class Camera:
    """Repeats a picture with rising stamps until the nodes have answered."""

    def __init__(self, network, compressed=False, qos=10):
        self.network, self.compressed, self.stamps = network, compressed, count(100)
        kind, suffix = (CompressedImage, "/compressed") if compressed else (Image, "")
        self.publisher = network.probe.create_publisher(kind, topics.IMAGE + suffix, qos)

    def publish(self, image, stamp):
        header = Header(stamp=time_message(stamp))
        jpeg = CompressedImage(header=header, format="jpg", data=encode_jpeg(image, 95))
        self.publisher.publish(jpeg if self.compressed else image_message(header, image))

    def show(self, image, outputs=tuple(PER_FRAME)):
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline:
            stamp = next(self.stamps)
            self.publish(image, stamp)
            self.network.spin(0.5)
            answers = [m for t in outputs for m in self.network.heard[t] if seconds(m.header.stamp) == stamp]
            if len(answers) == len(outputs):
                return answers
        pytest.fail(self.network.log())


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
    camera = Camera(network)
    together = network.start("placewise", "nodes", "--map", map_file)
    category, landmarks, status = camera.show(day[30].image)
    assert network.probe.count_subscribers(topics.IMAGE) == 1
    together.terminate()
    assert together.wait(30) == 0
    for package in NODES:
        network.start(package, map=map_file)
    alone = camera.show(day[30].image)
    np.testing.assert_allclose(alone[0].probabilities, category.probabilities, atol=0.02)
    assert alone[1].poles[0].x == pytest.approx(landmarks.poles[0].x, abs=0.5)
    assert (alone[2].x, alone[2].y, alone[2].yaw) == pytest.approx((status.x, status.y, status.yaw), abs=0.01)
    assert (alone[2].keyframe, alone[2].state) == (status.keyframe, status.state) == ("030.jpg", "localized")


@pytest.mark.parametrize("compressed", [False, True])
def test_a_best_effort_camera_is_heard_and_bad_frames_are_skipped(network, map_file, day, compressed):
    node = network.start("sbow_localizer", map=map_file)
    network.wait(lambda: f"no images on {network.namespace}/camera/image_raw" in network.log())
    camera = Camera(network, compressed, qos_profile_sensor_data)
    assert camera.show(day[50].image, [topics.STATUS])[0].keyframe == "050.jpg"
    header = Header(stamp=time_message(next(camera.stamps)))
    short = Image(header=header, width=64, height=48, step=192, encoding="bgr8", data=bytes(100))
    camera.publisher.publish(CompressedImage(header=header, format="jpg") if compressed else short)
    network.wait(lambda: "skipped frame 1" in network.log())
    assert camera.show(day[51].image, [topics.STATUS])[0].keyframe == "051.jpg"
    assert node.poll() is None


def test_a_late_frame_is_skipped_and_a_clock_jump_is_not(network, map_file, day):
    network.start("sbow_localizer", map=map_file)
    camera = Camera(network)
    now = seconds(camera.show(day[50].image, [topics.STATUS])[0].header.stamp)
    camera.publish(day[49].image, now - 0.5)
    network.spin(0.5)
    camera.stamps = count(5)
    assert camera.show(day[10].image, [topics.STATUS])[0].keyframe == "010.jpg"
    assert "049.jpg" not in [status.keyframe for status in network.heard[topics.STATUS]]


def test_each_node_survives_its_lifecycle_while_the_others_go_on(network, map_file, day):
    network.start("placewise", "nodes", "--map", map_file)
    camera = Camera(network)
    camera.show(day[5].image)
    for node, topic in zip(NODES, PER_FRAME, strict=True):
        assert network.transition(node, "deactivate")
        assert network.transition(node, "cleanup")
        before = len(network.heard[topic])
        camera.show(day[5].image, [other for other in PER_FRAME if other != topic])
        assert len(network.heard[topic]) == before
        assert network.transition(node, "configure")
        assert network.transition(node, "activate")
        camera.show(day[5].image)
    for node in NODES:
        assert network.transition(node, "shutdown")
    network.wait(lambda: not network.probe.count_subscribers(topics.IMAGE))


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
    assert Camera(network).show(day[5].image, [topics.STATUS])[0].keyframe == "005.jpg"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "has no map"),
        (["--map", "absent.map"], "absent.map"),
        (["--ros-args", "-p", "max_speed:=9.0"], "max_speed"),
    ],
)
def test_nodes_that_cannot_start_say_why_in_one_line(arguments, cause):
    result = subprocess.run([*PLACEWISE, "nodes", *arguments], capture_output=True, text=True, timeout=120)
    assert result.returncode == 1
    assert cause in result.stderr
    assert len(result.stderr.splitlines()) == 1
