"""Changes of viewpoint, made by warping frames."""

import math
from dataclasses import replace

import cv2
import numpy as np

from placewise_core.cameras import Camera
from placewise_core.frames import Frame
from placewise_core.geometry import Pose

ASSUMED_FIELD_OF_VIEW = math.radians(60)


def calibrated(frame: Frame) -> Frame:
    focal = frame.width / 2 / math.tan(ASSUMED_FIELD_OF_VIEW / 2)
    assumed = Camera(frame.width, frame.height, focal, focal, frame.width / 2, frame.height / 2)
    return replace(frame, camera=frame.camera or assumed)


def turned(frame: Frame, left: float = math.radians(15), down: float = 0.0) -> Frame:
    """Exact for a pinhole camera; what it did not see is black."""
    matrix = np.reshape(calibrated(frame).camera.matrix(), (3, 3))
    homography = matrix @ cv2.Rodrigues(np.array([down, left, 0]))[0] @ np.linalg.inv(matrix)
    image = cv2.warpPerspective(frame.image, homography, (frame.width, frame.height))
    return replace(frame, image=image, true_pose=frame.true_pose and frame.true_pose.after(Pose(0, 0, left)))


def tilted(frame: Frame) -> Frame:
    return turned(frame, left=0.0, down=math.radians(5))


def narrowed(frame: Frame, share: float = 0.7) -> Frame:
    """A camera with a narrower field of view, which reports its calibration."""
    camera = calibrated(frame).camera
    left, top = (round(side * (1 - share) / 2) for side in (frame.width, frame.height))
    image = np.ascontiguousarray(frame.image[top:-top, left:-left])
    return replace(
        frame,
        image=image,
        camera=Camera(*image.shape[1::-1], camera.fx, camera.fy, camera.cx - left, camera.cy - top),
    )


def narrowed_unannounced(frame: Frame) -> Frame:
    return replace(narrowed(frame), camera=None)


def stepped_aside(frame: Frame, step: float = 1.0, height: float = 1.5, half_width: float = 3.0) -> Frame:
    """One metre to the left, taking the scene for a corridor of flat ground and two walls."""
    camera = calibrated(frame).camera
    rows, columns = np.indices(frame.image.shape[:2], np.float32)
    right, down = (columns - camera.cx) / camera.fx, (rows - camera.cy) / camera.fy
    nearness = np.max([down / height, right / (half_width + step), -right / (half_width - step)], axis=0)
    return replace(
        frame, image=cv2.remap(frame.image, columns - camera.fx * step * nearness, rows, cv2.INTER_LINEAR)
    )


def dulled(frame: Frame) -> Frame:
    """Cropped off centre, dimmed and blurred, as another pass with another camera might be."""
    height, width = frame.image.shape[:2]
    crop = frame.image[round(0.03 * height) : round(0.91 * height), round(0.09 * width) : round(0.97 * width)]
    blurred = cv2.GaussianBlur(cv2.resize(crop, (width, height)), (0, 0), width / 400)
    return replace(frame, image=cv2.convertScaleAbs(blurred, alpha=0.65))
