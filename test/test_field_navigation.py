"""Beside Nav2 and a live base, on real topics."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from geometry_msgs.msg import PoseWithCovarianceStamped, Twist, TwistStamped, Vector3
from helpers import excerpt, succeed
from rclpy.action import ActionClient
from rclpy.serialization import serialize_message
from ros_harness import Robot
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Joy, LaserScan
from tf2_msgs.msg import TFMessage

from placewise_core.geometry import Pose, quaternion_yaw
from placewise_core.messages import planar_pose, seconds
from placewise_core.recordings import open_recording
from placewise_core.recordings.bag_writer import write_bag
from placewise_core.recordings.stream import Message, messages
from placewise_core.ros import topics
from placewise_core.ros.conversions import pose_message
from placewise_core.serializing import Serialized
from placewise_msgs.action import Relocalize


def test_amcl_is_seeded_at_the_first_fix_after_relocalize_and_when_it_disagrees(network, map_file, day):
    seeds = network.listen(PoseWithCovarianceStamped, topics.INITIAL_POSE)
    amcl = network.probe.create_publisher(PoseWithCovarianceStamped, topics.AMCL_POSE, 10)
    network.start("placewise", "nodes", "--map", map_file)
    robot, frame = Robot(network), day[30]
    covered = replace(frame, image=np.zeros_like(frame.image))

    def stand(frames, amcl_pose=None):
        if amcl_pose:
            believed = PoseWithCovarianceStamped(header=robot.next_header(0))
            believed.pose.pose = pose_message(amcl_pose)
            amcl.publish(believed)
            network.spin(0.2)
        robot.drive([frame] * frames)
        network.spin(0.2)
        return len(seeds)

    robot.drive([covered, frame, covered, frame, covered])
    assert network.heard[topics.POSE]
    assert stand(0) == 0
    assert stand(4) == 1
    assert seeds[0].header.frame_id == "map"
    assert seeds[0].header.stamp in [status.header.stamp for status in network.heard[topics.STATUS]]
    assert planar_pose(seeds[0].pose.pose) == pytest.approx(frame.true_pose, abs=0.05)

    robot.show(covered)
    assert stand(30, frame.true_pose) == 1
    assert stand(12, frame.true_pose._replace(y=40)) == 1
    assert stand(12) == 2

    client = ActionClient(network.probe, Relocalize, topics.RELOCALIZE)
    network.wait(client.server_is_ready)
    stand(1, frame.true_pose)
    ending = network.result(client.send_goal_async(Relocalize.Goal())).get_result_async()
    while not ending.done():
        stand(1)
    assert ending.result().result.localized
    assert stand(4) == 3


@pytest.mark.parametrize("asked", [False, True])
def test_map_to_odom_is_published_only_if_asked_for(network, map_file, day, asked):
    heard = network.listen(TFMessage, topics.TRANSFORMS)
    network.start("sbow_localizer", map=map_file, **{"publish_tf": True} if asked else {})
    frames = [replace(day[n], odometry=Pose(5, -2, 1).after(day.odometry[n])) for n in range(30, 35)]
    status = Robot(network).drive(frames)[-1]
    network.spin(0.5)
    assert bool(heard) == bool(network.probe.count_publishers(f"{network.namespace}/tf")) == asked
    for link in heard[-1].transforms if asked else ():
        shift, turn = link.transform.translation, link.transform.rotation
        origin = Pose(shift.x, shift.y, quaternion_yaw(turn.x, turn.y, turn.z, turn.w))
        assert (link.header.frame_id, link.child_frame_id) == ("map", "odom")
        assert origin.after(frames[-1].odometry) == pytest.approx(frames[-1].true_pose, abs=0.05)
        assert seconds(link.header.stamp) == pytest.approx(seconds(status.header.stamp) + 0.5)


@pytest.mark.parametrize("kind", ["route", "odometry"])
def test_a_map_that_is_not_in_the_map_frame_never_seeds_amcl(network, day, tmp_path, kind):
    source = excerpt(day, range(20, 40), tmp_path / "drive", poses=kind != "route")
    if kind == "odometry":
        (source / "poses.txt").unlink()
        succeed("bag", "convert", source, "-o", source := tmp_path / "bag")
    succeed("map", "build", source, "-o", tmp_path / "own.map")
    network.start("sbow_localizer", map=tmp_path / "own.map", publish_tf=kind == "route")
    Robot(network).drive(day[n] for n in range(25, 32))
    assert network.heard[topics.POSE][-1].header.frame_id == ("route" if kind == "route" else "map")
    assert not any(network.probe.count_publishers(f"{network.namespace}/{t}") for t in ("initialpose", "tf"))
    network.wait(lambda: kind == "route" or "follows mere odometry" in network.log())


@pytest.mark.parametrize("is_stamped", [False, True])
def test_a_base_that_wants_the_other_twist_is_pointed_out(network, is_stamped):
    network.listen(Twist if is_stamped else TwistStamped, "base/cmd_vel")
    network.start(
        "pole_nbv_planner", "--ros-args", "-r", "cmd_vel:=base/cmd_vel", enable_stamped_cmd_vel=is_stamped
    )
    network.wait(lambda: f"set enable_stamped_cmd_vel to {str(not is_stamped).lower()}" in network.log())


def test_a_replayed_bag_gives_its_sensors_but_no_command_seed_or_move(network, map_file, day, tmp_path):
    others = {
        "cmd_vel": ("geometry_msgs/msg/Twist", Twist(linear=Vector3(x=1.0))),
        "joy": ("sensor_msgs/msg/Joy", Joy(axes=[1.0])),
        "initialpose": ("geometry_msgs/msg/PoseWithCovarianceStamped", PoseWithCovarianceStamped()),
        "lidar/points_flat": ("sensor_msgs/msg/LaserScan", LaserScan(range_max=7.0)),
    }
    recorded = list(messages(open_recording(excerpt(day, range(20, 32), tmp_path / "drive"))))
    for topic, (kind, content) in others.items():
        recorded.insert(20, Message(recorded[20].time, topic, Serialized(kind, serialize_message(content))))
    write_bag(tmp_path / "bag", recorded)
    unwanted = [network.listen(Joy, "joy"), network.listen(PoseWithCovarianceStamped, "initialpose")]
    wanted = [network.listen(TFMessage, "tf"), network.listen(Clock, "/clock")]
    network.start("placewise", "nodes", "--map", map_file, auto_start=True, allow_blind_moves=True)
    player = network.start("placewise", "bag", "play", tmp_path / "bag", "--rate", 3)
    published = set()
    while player.poll() is None:
        network.spin(0.1)
        with suppress(Exception):  # until it has been discovered, and once it has gone
            published |= dict(
                network.probe.get_publisher_names_and_types_by_node(topics.PLAYER, network.namespace)
            ).keys()
    assert all([*wanted, network.heard[topics.POSE]])
    assert not any([*unwanted, network.heard[topics.VELOCITY]])
    assert {name.rpartition("/")[2] for name in published} & {"scan", *others} == {"scan"}
    assert "without act_on_replay" in network.log()


def test_a_map_of_the_paper_preset_never_seeds_amcl_or_publishes_tf(network, day):
    saved = Path(__file__).parent / "maps" / "format-1-paper.map"
    network.start("sbow_localizer", map=saved, publish_tf=True)
    Robot(network).show(day[30])
    assert not any(network.probe.count_publishers(f"{network.namespace}/{t}") for t in ("initialpose", "tf"))
    network.wait(lambda: "the paper preset claims wrong poses" in network.log())
