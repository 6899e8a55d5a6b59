"""Where a pose must be right or absent, on real topics."""

import math
from dataclasses import replace
from functools import partial

import cv2
import numpy as np
import pytest
from cameras import FISHEYE, WIDE, seen_by
from helpers import excerpt, succeed
from ros_harness import NODES, Network, Robot
from sensor_msgs.msg import CameraInfo, Image
from tf2_msgs.msg import TFMessage

from placewise_core import serializing
from placewise_core.cameras import Camera, Mount
from placewise_core.geometry import Pose
from placewise_core.messages import planar_pose
from placewise_core.recordings import open_recording
from placewise_core.recordings.bag_writer import write_bag
from placewise_core.recordings.stream import messages
from placewise_core.ros import topics
from placewise_core.ros.conversions import image_message
from placewise_core.ros.subscriptions import LATCHED
from sbow_localizer.maps.building import build_map
from sbow_localizer.maps.map_file import save_map

NARROW = Camera(640, 480, 640, 640, 319.5, 239.5)


def pose_of(status):
    return Pose(status.x, status.y, status.yaw)


def assert_right(statuses, frames, metres=0.5, degrees=3):
    for status, frame in zip(statuses, frames, strict=True):
        if status.state == "localized":
            assert pose_of(status).distance_to(frame.true_pose) < metres
            assert pose_of(status).angle_to(frame.true_pose) < math.radians(degrees)


def start_on(network, views, folder):
    save_map(build_map("part", views), folder / "part.map")
    network.start("sbow_localizer", map=folder / "part.map")
    network.wait(lambda: network.probe.count_subscribers(topics.IMAGE))
    return Robot(network)


def test_look_alikes_unmapped_streets_and_a_covered_lens_give_no_pose(
    network, day_views, day, dusk, tmp_path
):
    twins = [
        (replace(f, true_pose=f.true_pose._replace(y=f.true_pose.y + 50)), *rest)
        for f, *rest in day_views[10:40]
    ]
    robot = start_on(network, day_views[10:40] + twins + day_views[40:80], tmp_path)
    covered = replace(day[60], image=np.full_like(day[60].image, 12))
    robot.drive([*map(day.__getitem__, range(15, 30)), *map(dusk.__getitem__, range(120, 145)), covered])
    assert not network.heard[topics.POSE]
    assert robot.drive([day[60], day[61]])[-1].state == "localized"
    status = robot.show(covered)[0]
    assert (status.reason, status.verified) == ("odometry", False)


def test_a_carried_robot_gives_no_stale_pose_and_finds_itself_again(network, localizer_node, dusk):
    robot = Robot(network)
    assert robot.drive(dusk[index] for index in range(20, 32))[-1].state == "localized"
    wheels = [dusk.odometry[31].after(dusk.odometry[130].motion_to(pose)) for pose in dusk.odometry[130:155]]
    frames = [replace(dusk[130 + step], odometry=odometry) for step, odometry in enumerate(wheels)]
    statuses = robot.drive(frames)
    assert_right(statuses, frames, metres=1.5, degrees=10)
    assert statuses[-1].state == "localized"


def test_the_route_driven_backwards_gives_no_wrong_pose_until_the_robot_turns(
    network, day_views, day, tmp_path
):
    """A mirrored view stands for facing backwards: the same houses, on the other sides."""
    robot, about = start_on(network, day_views, tmp_path), Pose(0, 0, math.pi)
    backwards = [
        replace(day[n], image=day[n].image[:, ::-1], odometry=day.odometry[n].after(about))
        for n in range(45, 20, -1)
    ]
    robot.drive(backwards)
    assert not network.heard[topics.POSE]
    statuses = robot.drive(frames := [day[21], day[22], day[23]])
    assert_right(statuses, frames)
    assert statuses[-1].state == "localized"


@pytest.mark.parametrize(
    ("camera", "mount"),
    [
        (NARROW, None),
        (WIDE, None),
        (FISHEYE, Mount(0.3, -0.1, 1.2, math.pi, 0, 0)),
        (NARROW, Mount(-0.4, 0.2, 1.2, 0.05, 0.12, 2.0)),
    ],
    ids=["narrow", "wide", "upside-down fisheye", "tilted and turned"],
)
def test_another_lens_or_mount_gives_the_pose_of_the_base_and_true_bearings(
    network, map_file, day, camera, mount
):
    network.start("placewise", "nodes", "--map", map_file)
    robot, plain = Robot(network), [day[index] for index in range(28, 34)]
    frames = [seen_by(frame, camera, mount) for frame in plain]
    statuses = robot.drive(frames)
    assert_right(statuses, frames, metres=0.1, degrees=0.5)
    network.wait(lambda: network.heard[topics.POSE][-1].header.stamp == statuses[-1].header.stamp)
    assert planar_pose(network.heard[topics.POSE][-1].pose.pose) == pytest.approx(pose_of(statuses[-1]))

    cv2.line((marked := day[0]).image, (70, 40), (70, 170), (25, 25, 25), 3)
    (landmarks,) = robot.show(seen := seen_by(marked, camera, mount), [topics.LANDMARKS])
    pole = min(landmarks.poles, key=lambda pole: abs(pole.bearing - math.atan(90 / 228)))
    assert pole.bearing == pytest.approx(math.atan(90 / 228), abs=0.008)
    x, y = round(pole.x), round((pole.y_top + pole.y_bottom) / 2)
    assert seen.image[y, x - 3 : x + 4].max(axis=1).min() < 45


def test_camera_info_is_found_beside_the_images_even_if_it_was_latched_earlier(network, map_file, day):
    info = network.probe.create_publisher(CameraInfo, "front/camera_info", LATCHED)
    info.publish(serializing.camera_info(0, NARROW).data)
    network.start("sbow_localizer", "--ros-args", "-r", "camera/image_raw:=front/image", map=map_file)
    frames = [replace(seen_by(day[n], NARROW), camera=None) for n in range(28, 32)]
    statuses = Robot(network, topic="front/image").drive(frames)
    assert_right(statuses, frames, metres=0.1, degrees=0.5)
    assert statuses[-1].state == "localized"


def test_the_mount_may_come_from_a_parameter(network, map_file, day):
    network.start("sbow_localizer", map=map_file, camera_mount="0.5 0 1 0 0 1.0")
    frames = [
        replace(seen_by(day[n], NARROW, Mount(0.5, 0, 1, 0, 0, 1.0)), mount=None) for n in range(28, 32)
    ]
    statuses = Robot(network).drive(frames)
    assert_right(statuses, frames, metres=0.1, degrees=0.5)
    assert statuses[-1].state == "localized"


def test_the_bag_that_built_the_map_is_localized_throughout(network, day, tmp_path):
    succeed("bag", "convert", excerpt(day, range(20, 50), tmp_path / "drive"), "-o", tmp_path / "bag")
    succeed("map", "build", tmp_path / "bag", "-o", tmp_path / "bag.map")
    network.start(
        "placewise", "nodes", "--map", tmp_path / "bag.map", use_sim_time=True, activate_on_start=False
    )
    player = network.start("placewise", "bag", "play", tmp_path / "bag")
    # Once the nodes answer the probe, they have discovered it, and it misses no status.
    assert all(network.transition(node, "configure") for node in NODES)
    network.wait(lambda: network.probe.count_publishers(f"{network.namespace}/{topics.IMAGE}"))
    network.spin(3)  # until they have found the player too, whose absence they would warn of
    assert all(network.transition(node, "activate") for node in NODES)
    statuses = network.heard[topics.STATUS]
    network.wait(lambda: statuses and pose_of(statuses[-1]).distance_to(day.poses[49]) < 0.1)
    assert [status.state for status in statuses] == ["localized"] * 30
    assert "WARN" not in network.log()  # before the player ends, and /clock with it
    network.wait(lambda: player.poll() is not None)


def test_a_bag_with_nothing_but_images_works_and_what_it_lacks_is_named(
    network, localizer_node, day, tmp_path
):
    folder = excerpt(day, range(20, 50), tmp_path / "drive", poses=False)
    write_bag(tmp_path / "bag", (m for m in messages(open_recording(folder)) if m.topic == topics.IMAGE))
    player = network.start("placewise", "bag", "play", tmp_path / "bag")
    network.wait(lambda: player.poll() is not None)
    assert pose_of(network.heard[topics.STATUS][-1]).distance_to(day.poses[49]) < 0.1
    assert network.heard[topics.POSE]
    assert "has no odometry, no camera info, no /tf_static" in network.log()
    for lack in ("no odometry on", "no camera info on", "tf_static does not join"):
        assert lack in network.log()


def test_two_robots_under_namespaces_stay_apart(network, map_file, day, tmp_path):
    other, mounts = Network(tmp_path), (Mount(0.5, 0, 1, 0, 0, 0), Mount(-0.5, 0, 1, 0, 0, 3))
    try:
        for each in (network, other):
            each.start("placewise", "nodes", "--map", map_file, publish_tf=True)
        for each, mount, first in zip((network, other), mounts, (20, 120), strict=True):
            frames = [seen_by(day[n], day.optics.camera, mount) for n in range(first, first + 4)]
            assert_right(Robot(each).drive(frames), frames, metres=0.1)
        network.spin(0.5)
        assert {pose_of(s).distance_to(day.poses[21]) < 3 for s in network.heard[topics.STATUS]} == {True}
        assert all(each.heard[topics.POSE] for each in (network, other))
        names = [
            name
            for name, _ in network.probe.get_topic_names_and_types()
            if network.probe.count_publishers(name)
        ]
        shared = {name for name in names if not name.startswith((network.namespace, other.namespace))}
        assert shared <= {"/diagnostics", "/parameter_events", "/rosout"}
    finally:
        other.close()


@pytest.mark.parametrize("other_frame", ["rear_camera", serializing.CAMERA_FRAME])
def test_of_two_cameras_on_one_topic_one_is_followed(network, localizer_node, day, other_frame):
    robot = Robot(network)
    robot.drive([day[20], day[21]])
    rival = network.probe.create_publisher(Image, topics.IMAGE, 10)
    network.wait(rival.get_subscription_count)
    for index in range(22, 34):
        robot.show(day[index])
        other = image_message(robot.next_header(0.1), day[index + 100].image)
        other.header.frame_id = other_frame
        rival.publish(other)
        network.spin(0.15)
    assert max(status.keyframe_index for status in network.heard[topics.STATUS]) == 33
    network.wait(lambda: "two sources publish on" in network.log())


def test_a_camera_on_a_moving_joint_gives_the_pose_of_the_base(network, localizer_node, day):
    robot, joints = Robot(network), network.probe.create_publisher(TFMessage, topics.TRANSFORMS, 10)
    on_head = {("head", serializing.CAMERA_FRAME): Mount(0, 0, 0, 0, 0, 0).matrix(is_optical=True)}
    static = network.probe.create_publisher(TFMessage, topics.STATIC_TRANSFORMS, LATCHED)
    static.publish(serializing.transforms(0, on_head).data)

    def show(frame):
        robot.publish(replace(frame, mount=None))
        network.spin(0.05)  # the joint's reading comes after the image
        head = {("base_link", "head"): frame.mount.matrix()}
        joints.publish(serializing.transforms(serializing.from_seconds(robot.stamp), head).data)

    pans = [Mount(0.2, 0, 1, 0, 0, 0.7 * math.sin(index)) for index in range(28, 36)]
    frames = [seen_by(day[index], day.optics.camera, pan) for index, pan in enumerate(pans, 28)]
    statuses = [robot.repeat(partial(show, frame))[0] for frame in frames]
    assert_right(statuses, frames, metres=0.1, degrees=1)
    assert statuses[-1].state == "localized"
