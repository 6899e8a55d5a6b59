"""Publishes a recording's sensors on the topics that the nodes read."""

from builtin_interfaces.msg import Time
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from placewise_core.frames import Frame
from placewise_core.geometry import Pose
from placewise_core.ros.conversions import camera_message, image_message, pose_message
from placewise_core.ros.topics import CAMERA_INFO, IMAGE, ODOMETRY, QUEUE


class SensorPublisher:
    def __init__(self, node: Node) -> None:
        self.images = node.create_publisher(Image, IMAGE, QUEUE)
        self._camera_info = node.create_publisher(CameraInfo, CAMERA_INFO, QUEUE)
        self._odometry = node.create_publisher(Odometry, ODOMETRY, QUEUE)

    def publish_odometry(self, stamp: Time, pose: Pose) -> None:
        message = Odometry(header=Header(stamp=stamp, frame_id="odom"), child_frame_id="base_link")
        message.pose.pose = pose_message(pose)
        self._odometry.publish(message)

    def publish_picture(self, stamp: Time, frame: Frame) -> None:
        header = Header(stamp=stamp, frame_id="camera_optical_frame")
        if frame.camera:
            self._camera_info.publish(camera_message(header, frame.camera))
        self.images.publish(image_message(header, frame.image))
