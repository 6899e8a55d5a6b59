"""What is wrong with a robot's topics and clock, and what to do about it."""

import time
from collections import Counter
from collections.abc import Iterator

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.node import Node

from placewise_core.cameras import Mount
from placewise_core.freshness import OTHER_CLOCK_SECONDS
from placewise_core.limits import MAX_FRAME_RATE
from placewise_core.messages import IMAGE_TYPES
from placewise_core.ros.camera import CameraInput
from placewise_core.ros.robot import RobotInput
from placewise_core.ros.timers import ros_time
from placewise_core.ros.topics import CLOCK, VELOCITY
from placewise_core.ros.transport import loss_remedy
from placewise_core.video_codecs import VIDEO_TYPES, video_remedy

Problem = tuple[str, str]  # a subject that stays the same while the problem lasts, and a sentence

PATIENCE_SECONDS = 3.0
LEAST_DELIVERED, LEAST_FRAMES = 0.6, 10
OPTIONAL = ("camera info", "mount", "odometry")  # the subjects of inputs that some nodes do without
# These take whatever type is published, so they do not show what the base wants.
TOOLS = ("_ros2cli", "foxglove_bridge", "rosbag2_recorder", "rqt_gui")


def sensor_problems(
    node: Node, camera: CameraInput, robot: RobotInput, mount: Mount | None
) -> Iterator[Problem]:
    if time.monotonic() - camera.started < PATIENCE_SECONDS:
        return
    yield from _clock_problems(node, camera)
    for topic, sources in ((camera.choice[0], camera.sources), (robot.odometry_topic, robot.sources)):
        if rival := sources.rival():
            yield f"two on {topic}", f"two sources publish on {topic}; {rival}. Give each a topic of its own"
    if camera.received.silence > PATIENCE_SECONDS:
        others = _published(node, IMAGE_TYPES)
        lost = f". Its camera info arrives, so they may be too large: {loss_remedy()}" * bool(
            camera.sent_rate()
        )
        if (videos := _published(node, VIDEO_TYPES)) != "none":
            lost = f". On {videos} {video_remedy('H.264, Theora or other')}"
        yield "images", f"no images on {camera.topic}; image topics with a publisher: {others}{lost}"
    elif max(camera.received.count, camera.described.count) >= LEAST_FRAMES:
        yield from _rate_problems(camera)
        yield from _optics_problems(camera, robot, mount)
        yield from _odometry_problems(node, camera, robot)


def velocity_problems(node: Node, is_stamped: bool) -> Iterator[Problem]:
    ours, other = (TwistStamped, Twist) if is_stamped else (Twist, TwistStamped)
    topic = node.resolve_topic_name(VELOCITY)
    if _wanted_velocities(node)[other.__name__]:
        remedy = f"set enable_stamped_cmd_vel to {str(not is_stamped).lower()}"
        yield "cmd_vel", f"a subscriber of {topic} wants {other.__name__}, not {ours.__name__}: {remedy}"


def wants_stamped_velocity(node: Node, otherwise: bool) -> bool:
    """As most subscribers of `cmd_vel` do."""
    wanted = _wanted_velocities(node)
    return (
        otherwise if wanted["TwistStamped"] == wanted["Twist"] else wanted["TwistStamped"] > wanted["Twist"]
    )


def _wanted_velocities(node: Node) -> Counter[str]:
    subscribers = node.get_subscriptions_info_by_topic(node.resolve_topic_name(VELOCITY))
    return Counter(s.topic_type.rpartition("/")[2] for s in subscribers if not s.node_name.startswith(TOOLS))


def _rate_problems(camera: CameraInput) -> Iterator[Problem]:
    sent, received = camera.sent_rate(), camera.received.rate
    if received < LEAST_DELIVERED * sent:
        rates = f"{received:.1f} of the camera's {sent:.1f} frames a second arrive"
        yield "transport", f"{rates}: {loss_remedy()}"
    if received > MAX_FRAME_RATE:
        yield "rate", f"over {MAX_FRAME_RATE:.0f} frames a second arrive on {camera.topic}; slow the camera"


def _optics_problems(camera: CameraInput, robot: RobotInput, mount: Mount | None) -> Iterator[Problem]:
    if not camera.calibration:
        cause = f"{'unusable' if camera.described.count else 'no'} camera info on {camera.info_topic}"
        yield "camera info", f"{cause}; the camera is taken to be the map's. Calibrate it"
    if not mount and robot.is_on_joint(camera.frame):
        yield "mount", f"TF has stopped giving the pose of '{camera.frame}', so its frames are skipped"
    elif not mount:
        cause = f"tf_static does not join '{camera.frame}' to '{robot.base}'"
        yield "mount", f"{cause}; set camera_mount unless the camera is mounted as on the map"


def _odometry_problems(node: Node, camera: CameraInput, robot: RobotInput) -> Iterator[Problem]:
    if robot.readings.silence > PATIENCE_SECONDS:
        others = f"odometry topics: {_published(node, {'nav_msgs/msg/Odometry'})}"
        yield "odometry", f"no odometry on {robot.odometry_topic}, which moves need; {others}"
    elif abs(apart := robot.odometry.stamps[-1] - camera.stamps[-1]) > 2 * PATIENCE_SECONDS:
        yield "odometry", f"odometry is stamped {apart:+.0f} s from the images; synchronize their clocks"


def _clock_problems(node: Node, camera: CameraInput) -> Iterator[Problem]:
    is_simulated, now = node.get_parameter("use_sim_time").value, ros_time(node)
    if is_simulated and not (now and node.count_publishers(CLOCK)):
        yield "clock", f"use_sim_time is on, but nothing publishes {CLOCK}; turn it off, or play with --clock"
    elif camera.received.silence < 1 and abs(apart := camera.stamps[-1] - now) > OTHER_CLOCK_SECONDS:
        stamped = f"images are stamped {apart:+.0f} s from"
        if not camera.stamps[-1]:
            yield "clock", "the camera's driver does not stamp its images, so no odometry matches them"
        elif is_simulated:
            yield "clock", f"use_sim_time is on, but {stamped} {CLOCK}; turn it off"
        else:
            remedy = "turn it on for a simulator or a bag, or else synchronize the clocks"
            yield "clock", f"use_sim_time is off, but {stamped} now: {remedy}"


def _published(node: Node, kinds: set[str]) -> str:
    topics = [name for name, types in node.get_topic_names_and_types() if kinds & set(types)]
    foreign = (name for name in topics if not name.endswith("/debug_image"))
    return ", ".join(filter(node.count_publishers, foreign)) or "none"
