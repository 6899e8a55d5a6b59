"""Publishes a simulated robot's sensors on the topics that the nodes read."""

from builtin_interfaces.msg import Time
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image
from tf2_msgs.msg import TFMessage

from placewise_core import serializing
from placewise_core.cameras import Mount
from placewise_core.frames import Frame
from placewise_core.geometry import Pose
from placewise_core.messages import nanoseconds
from placewise_core.ros.subscriptions import LATCHED
from placewise_core.ros.topics import CAMERA_INFO, IMAGE, ODOMETRY, QUEUE, STATIC_TRANSFORMS
from placewise_core.transforms import BASE_FRAME


class SensorPublisher:
    def __init__(self, node: Node) -> None:
        self.images = node.create_publisher(Image, IMAGE, QUEUE)
        self._camera_info = node.create_publisher(CameraInfo, CAMERA_INFO, QUEUE)
        self._odometry = node.create_publisher(Odometry, ODOMETRY, QUEUE)
        self._mounts = node.create_publisher(TFMessage, STATIC_TRANSFORMS, LATCHED)

    def publish_mounts(self, camera: Mount, **others: Mount) -> None:
        """The others are named by their frames."""
        links = {(BASE_FRAME, frame): mount.matrix() for frame, mount in others.items()}
        links[BASE_FRAME, serializing.CAMERA_FRAME] = camera.matrix(is_optical=True)
        self._mounts.publish(serializing.transforms(0, links).data)

    def publish_odometry(self, stamp: Time, pose: Pose) -> None:
        self._odometry.publish(serializing.odometry(nanoseconds(stamp), pose, BASE_FRAME).data)

    def publish_picture(self, stamp: Time, frame: Frame) -> None:
        if frame.camera:
            self._camera_info.publish(serializing.camera_info(nanoseconds(stamp), frame.camera).data)
        self.images.publish(serializing.image(nanoseconds(stamp), frame.image).data)
