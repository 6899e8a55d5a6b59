"""The sample's pictures as other cameras would send them."""

from dataclasses import replace

import cv2
import numpy as np
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import Image

from placewise_core.cameras import Camera, planar

# `@` gives the bits that the sensor fills.
ENCODINGS = [
    *(f"{order}{bits}" for order in ("bgr", "rgb", "bgra", "rgba", "mono") for bits in (8, 16)),
    *(f"bayer_{order}{bits}" for order in ("rggb", "bggr", "gbrg", "grbg") for bits in (8, 16)),
    *("mono16@10", "mono16@12", "rgb16@14", "bayer_rggb16@12"),
    *("uyvy", "yuv422", "yuyv", "yuv422_yuy2", "nv12", "nv21", "nv24"),
    *("8UC1", "8UC2", "8UC3", "8UC4", "16UC3", "16SC3@12", "32SC3@8", "32FC3", "64FC4"),
]
TYPES = {"16U": "<u2", "16S": "<i2", "32S": "<i4", "32F": "<f4", "64F": "<f8"}
WIDE = Camera(400, 300, 335, 335, 206, 146, (-0.32, 0.1, 0.001, -0.001, 0))
FISHEYE = Camera(400, 300, 335, 335, 199, 152, (-0.02, 0.01, 0, 0), is_fisheye=True)


def is_grey(encoding):
    return encoding.startswith("mono") or encoding.endswith("C1")


def mosaic(picture, order):
    channels = np.reshape(["bgr".index(letter) for letter in order], (2, 2))
    rows, columns = np.indices(picture.shape[:2])
    return picture[rows, columns, channels[rows % 2, columns % 2]]


def encoded(picture, name, padding=0):
    (encoding, _, bits), (height, width) = name.partition("@"), picture.shape[:2]
    pixels = _pixels(picture, encoding)
    if kind := TYPES.get(encoding[:3], ">u2" if encoding.endswith("16") else None):
        pixels = (pixels / 255 * (1 if "f" in kind else 2 ** int(bits or 16) - 1)).astype(kind)
    rows = np.ascontiguousarray(pixels).view(np.uint8).reshape(len(pixels), -1)
    if encoding == "nv24":  # a colour row is twice as long, and so is its padding
        colour = np.pad(rows[height:].reshape(height, -1), ((0, 0), (0, 2 * padding)))
        rows = np.vstack([np.pad(rows[:height], ((0, 0), (0, padding))), colour.reshape(2 * height, -1)])
    else:
        rows = np.pad(rows, ((0, 0), (0, padding)))
    layout = {"step": rows.shape[1], "is_bigendian": kind == ">u2"}
    return Image(height=height, width=width, encoding=encoding, data=rows.tobytes(), **layout)


def _pixels(picture, encoding):
    height, width = picture.shape[:2]
    luma, u, v = np.moveaxis(cv2.cvtColor(picture, cv2.COLOR_BGR2YCrCb)[..., [0, 2, 1]], 2, 0)
    luma, u, v = 16 + luma * (219 / 255), 128 + (u - 128.0) * (224 / 255), 128 + (v - 128.0) * (224 / 255)
    if is_grey(encoding):
        return cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    if encoding.startswith("bayer"):
        return mosaic(picture, encoding[6:10])
    if encoding.startswith("nv"):
        colour = np.dstack([v, u] if encoding == "nv21" else [u, v])
        colour = colour if encoding == "nv24" else cv2.resize(colour, (width // 2, height // 2))
        return np.vstack([luma, colour.reshape(-1, width)]).round().astype(np.uint8)
    if encoding in ("uyvy", "yuv422", "yuyv", "yuv422_yuy2", "8UC2"):
        colour = cv2.resize(np.dstack([u, v]), (width // 2, height)).reshape(height, width)
        return (
            np.dstack([colour, luma] if encoding in ("uyvy", "yuv422") else [luma, colour])
            .round()
            .astype(np.uint8)
        )
    pixels = picture[..., ::-1] if encoding.startswith("rgb") else picture
    return (
        np.dstack([pixels, np.full((height, width), 255, np.uint8)])
        if encoding[3] == "a" or "C4" in encoding
        else pixels
    )


def seen_by(frame, camera, mount=None):
    """The same spot through another lens and tilt. The poses become those of a base with that mount."""
    pixels = np.indices((camera.height, camera.width), float).reshape(2, -1).T[:, None, ::-1].copy()
    undistort = cv2.fisheye.undistortPoints if camera.is_fisheye else cv2.undistortPoints
    x, y = undistort(pixels, np.reshape(camera.matrix(), (3, 3)), np.array(camera.distortion or [0.0] * 4))[
        :, 0
    ].T
    tilt = Rotation.from_euler("xy", [mount.roll, mount.pitch] if mount else [0, 0])
    forward, left, up = tilt.apply(np.column_stack([np.ones_like(x), -x, -y])).T
    own = frame.camera
    sources = np.float32([own.cx - own.fx * left / forward, own.cy - own.fy * up / forward])
    image = cv2.remap(frame.image, *sources.reshape(2, camera.height, -1), cv2.INTER_CUBIC)
    to_base = planar(mount).inverse()
    poses = {name: getattr(frame, name).after(to_base) for name in ("odometry", "true_pose")}
    return replace(frame, image=image, camera=camera, mount=mount, **poses)
