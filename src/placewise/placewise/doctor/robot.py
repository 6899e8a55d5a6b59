"""Listens to a robot for some seconds, as the nodes would. It publishes nothing."""

import time
from collections.abc import Iterator, Sequence

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan

from placewise.doctor.findings import Finding, Report
from placewise_core.cameras import Mount
from placewise_core.decoding import decode_message
from placewise_core.errors import ImageError
from placewise_core.freshness import Freshness
from placewise_core.messages import seconds
from placewise_core.meter import Meter
from placewise_core.ros import topics
from placewise_core.ros.camera import CameraInput
from placewise_core.ros.diagnostics import HARDWARE_ID
from placewise_core.ros.health import OPTIONAL, sensor_problems, velocity_problems, wants_stamped_velocity
from placewise_core.ros.parameters import overrides_of
from placewise_core.ros.process import ros_context
from placewise_core.ros.robot import RobotInput
from placewise_core.ros.timers import ros_time
from placewise_core.ros.transport import large_messages
from placewise_core.transforms import BASE_FRAME
from sbow_localizer.maps.keyframes import Keyframes

LISTENS_SECONDS = 5.0
RECENT_IMAGES = 5
LEAST_RATE = 4.5  # a slower sensor gives halting moves


def check_robot(
    arguments: Sequence[str], keyframes: Keyframes | None, mount: Mount | None, report: Report
) -> None:
    with large_messages(), ros_context(arguments):
        listener, executor = Listener(), SingleThreadedExecutor()
        executor.add_node(listener)
        deadline = time.monotonic() + LISTENS_SECONDS
        while time.monotonic() < deadline:
            listener.camera.poll()
            executor.spin_once(0.1)
        for finding in listener.findings(keyframes, mount):
            report(finding)


class Listener(Node):
    def __init__(self) -> None:
        super().__init__("placewise_doctor")
        self._given, self._scans, self._scan_frame = overrides_of(self), Meter(), ""
        self._statuses: dict[str, DiagnosticStatus] = {}
        self.camera = CameraInput(self, self._on_image)
        base = self._given.get("base_frame", BASE_FRAME)
        self._robot = RobotInput(self, base, lambda *_: None, lambda: None)
        self._image_stamps, self._scan_stamps = Freshness("camera images"), Freshness("laser scan")
        self._mount: Mount | None = None
        self._has_laser_mount = False
        self.create_subscription(LaserScan, topics.SCAN, self._on_scan, qos_profile_sensor_data)
        self.create_subscription(DiagnosticArray, topics.DIAGNOSTICS, self._on_diagnostics, topics.QUEUE)

    def findings(self, keyframes: Keyframes | None, mount: Mount | None) -> Iterator[Finding]:
        mount = mount or self._mount
        problems = dict(sensor_problems(self, self.camera, self._robot, mount))
        if not any("pole_nbv_planner" in name for name in self._statuses):  # which knows its own setting
            is_stamped = self._given.get("enable_stamped_cmd_vel")
            is_stamped = is_stamped if isinstance(is_stamped, bool) else wants_stamped_velocity(self, False)
            problems |= velocity_problems(self, is_stamped)
        for stamps in (self._image_stamps, self._robot.freshness, self._scan_stamps):
            if "clock" not in problems and (lateness := stamps.lateness()):
                problems[f"age of {stamps.name}"] = f"{lateness}, so a search will not move"
        for subject, sentence in problems.items():
            yield Finding("note" if subject in OPTIONAL else "problem", subject, sentence)
        if "images" not in problems:
            yield self._images()
            fine = {
                "clock": "agrees with the images' stamps",
                "camera info": f"on {self.camera.info_topic}",
                "mount": " ".join(f"{value:.2f}" for value in mount or ()),
            }
            yield from (
                Finding("ok", subject, text) for subject, text in fine.items() if subject not in problems
            )
            if "odometry" not in problems:
                yield _rate("odometry", self._robot.readings)
            if keyframes and keyframes.optics.mount is None and mount and max(map(abs, mount[3:])) > 0.1:
                yield Finding(
                    "note", "map", "it was built without the camera's mount; rebuild it with --camera-mount"
                )
        yield self._scan()
        for name, status in self._statuses.items():
            if not name.endswith(": camera"):
                yield Finding(
                    "ok" if status.level == status.OK else "problem", name.partition(":")[0], status.message
                )

    def _images(self) -> Finding:
        topic, _, reliability = self.camera.choice
        try:
            image = decode_message(self.camera.waiting[-1]).image
        except ImageError as error:
            return Finding("problem", "images", f"{topic}: {error}")
        offer = reliability.name.lower().replace("_", " ")
        return _rate(
            "images", self.camera.received, f"{image.shape[1]}x{image.shape[0]} on {topic}, {offer}, "
        )

    def _scan(self) -> Finding:
        if not self._scans.count:
            return Finding(
                "note", "scan", f"none on {self.resolve_topic_name(topics.SCAN)}, so a search only turns"
            )
        if not self._has_laser_mount:
            frames = f"'{self._scan_frame}' to '{self._robot.base}'"
            return Finding(
                "problem", "scan", f"tf_static does not join {frames}; start robot_state_publisher"
            )
        return _rate("scan", self._scans)

    def _on_image(self, stamp: float) -> None:
        self._image_stamps.hear(stamp, ros_time(self))
        for earlier in list(self.camera.stamps)[-RECENT_IMAGES:]:  # a joint's readings may lag the images
            self._mount = self._robot.mount_of(self.camera.frame, earlier) or self._mount

    def _on_scan(self, message: LaserScan) -> None:
        self._scan_stamps.hear(stamp := seconds(message.header.stamp), ros_time(self))
        self._has_laser_mount |= self._robot.pose_of(message.header.frame_id, stamp) is not None
        self._scans.tick()
        self._scan_frame = message.header.frame_id

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        ours = f"{HARDWARE_ID} {self.get_namespace()}"
        self._statuses |= {status.name: status for status in message.status if status.hardware_id == ours}


def _rate(subject: str, meter: Meter, detail: str = "") -> Finding:
    if meter.rate < LEAST_RATE:
        return Finding(
            "note", subject, f"{detail}{meter.rate:.1f} Hz; raise it to 5 Hz, or moves are halting"
        )
    return Finding("ok", subject, f"{detail}{meter.rate:.1f} Hz")
