"""Cameras as drivers really publish them, on real topics."""

import time
from dataclasses import replace

import cv2
import numpy as np
import pytest
from cameras import ENCODINGS, encoded
from rclpy.qos import qos_profile_sensor_data
from ros_harness import Robot
from sensor_msgs.msg import CompressedImage, Image

from placewise_core.images import encode_jpeg
from placewise_core.messages import seconds
from placewise_core.ros import topics
from placewise_core.ros.transport import LEAST_BUFFER, socket_buffer


def test_a_camera_is_heard_at_any_size_as_it_restarts_with_another_reliability(network, localizer_node, day):
    large = (1920, 1080) if socket_buffer() >= LEAST_BUFFER else (320, 240)
    for number, (qos, size) in enumerate(
        [(qos_profile_sensor_data, large), (10, (1920, 1080)), (10, (160, 120))]
    ):
        robot = Robot(network, qos=qos, stamp=1000 * (number + 1))
        frame = replace(day[50], image=cv2.resize(day[50].image, size), camera=None, odometry=None)
        assert robot.show(frame)[0].keyframe == "050.jpg"
        start = robot.stamp
        robot.drive([frame] * 8)
        assert robot.stamp - start <= 11 * 0.25  # few had to be sent twice
        network.probe.destroy_publisher(robot.images)


def test_a_silent_topic_is_named_with_those_that_exist(network, localizer_node):
    Robot(network, topic="front/image")
    network.wait(lambda: f"no images on {network.namespace}/camera/image_raw" in network.log())
    assert f"with a publisher: {network.namespace}/front/image" in network.log()


def test_lost_frames_show_in_the_rates_with_the_remedy(network, localizer_node, day):
    robot, frame = Robot(network), day[50]
    robot.show(frame)
    while "have the camera publish reliably" not in network.diagnosis("camera").message:
        assert robot.stamp < 160, network.log()
        robot.publish(frame, step=0.03)
        for _ in range(3):  # their pictures never arrive
            network.spin(0.03)
            robot.describe(frame, robot.next_header(0.03))
    assert 0 < network.figure("processed") <= 1.2 * network.figure("received") < network.figure("camera rate")


def test_every_encoding_with_padded_rows_gives_the_same_answer(network, localizer_node, day):
    robot = Robot(network)
    (expected,) = robot.send(encoded(day[50].image, "bgr8"))
    for encoding in ENCODINGS:
        (status,) = robot.send(encoded(day[50].image, encoding, padding=16))
        assert (status.state, status.keyframe) == ("localized", "050.jpg"), encoding
        assert (status.x, status.y, status.yaw) == pytest.approx(
            (expected.x, expected.y, expected.yaw), abs=0.05
        )
    robot.images.publish(Image(encoding="32FC1", width=1, height=1, step=4, data=bytes(4)))
    network.wait(lambda: "32FC1 is a depth image" in network.log())


def test_a_compressed_topic_alone_is_decoded_whatever_its_format_says(network, localizer_node, day):
    robot, grey = Robot(network, CompressedImage), cv2.cvtColor(day[50].image, cv2.COLOR_BGR2GRAY)
    for label, image in (("jpg", day[50].image), ("yuv422_yuy2; jpeg compressed mono8", grey), ("", grey)):
        (status,) = robot.send(
            CompressedImage(format=label, data=encode_jpeg(cv2.resize(image, (1280, 960))))
        )
        assert (status.state, status.keyframe) == ("localized", "050.jpg")


@pytest.mark.parametrize("kind", [Image, CompressedImage])
def test_damaged_frames_are_skipped_and_counted(network, localizer_node, day, kind):
    robot, jpeg = Robot(network, kind), encode_jpeg(day[50].image)
    if kind is Image:
        good = encoded(day[50].image, "bgr8")
        bad = Image(width=64, height=48, step=192, encoding="bgr8", data=bytes(9))
    else:
        good, bad = (CompressedImage(format="jpg", data=data) for data in (jpeg, jpeg[: len(jpeg) // 2]))
    robot.send(good)
    answered = len(network.heard[topics.STATUS])
    for count, message in enumerate((bad, kind()), 1):
        robot.images.publish(message)
        network.wait(lambda count=count: network.figure("damaged") == count)
    assert len(network.heard[topics.STATUS]) == answered
    assert "skipped frame 1" in network.log()
    assert robot.send(good)[0].state == "localized"


def test_of_frames_that_come_too_fast_the_newest_is_processed(network, localizer_node, day):
    robot, frame = Robot(network), day[50]
    robot.show(frame)
    for _ in range(300):
        robot.publish(frame, step=0.001)
        time.sleep(0.001)
    assert robot.answers(seconds=30)
    stamps = [seconds(status.header.stamp) for status in network.heard[topics.STATUS]]
    assert len(stamps) < 150
    assert (np.diff(stamps) > 0).all()
