"""From files and ROS messages to 8-bit BGR arrays, and from those to the networks' input."""

from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

import cv2
import numpy as np
from natsort import natsorted, ns
from rosbags.image import image as ros_image

from placewise_core.errors import FileError, ImageError
from placewise_core.inference.identity import INPUT_HEIGHT, INPUT_WIDTH

IMAGE_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
DEPTH_ENCODINGS = {"16UC1", "32FC1"}
# What drivers mean by OpenCV's names.
ENCODING_ALIASES = {"8UC1": "mono8", "8UC3": "bgr8", "8UC4": "bgra8"}
BLANK_DEVIATION = 2.0  # grey levels


def list_images(folder: Path) -> list[Path]:
    """The pictures of a folder in natural name order, without hidden files."""
    found = [p for p in folder.iterdir() if p.suffix.lower() in IMAGE_SUFFIXES and not p.name.startswith(".")]
    # Reading digits as decimals keeps time stamps such as 12.25 and 12.5 in order.
    return natsorted(found, key=lambda path: path.stem, alg=ns.FLOAT | ns.NOEXP | ns.IGNORECASE)


def subfolders(folder: Path) -> list[Path]:
    """Without those that operating systems and archivers hide in a folder."""
    visible = (path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX", "@eaDir")))
    return natsorted(filter(Path.is_dir, visible), key=lambda path: path.name)


def decode_bytes(data: Any) -> np.ndarray:
    try:
        image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)
    except cv2.error as error:
        raise ImageError("the image is empty or too large") from error
    if image is None:
        raise ImageError("the image is damaged or of an unknown format")
    return image


def read_image(path: Path) -> np.ndarray:
    try:
        return decode_bytes(path.read_bytes())
    except ImageError as error:
        raise FileError(path, str(error)) from error


def encode_jpeg(image: np.ndarray, quality: int = 80) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def decode_message(message: Any) -> np.ndarray:
    """An `Image` or a `CompressedImage`, from rclpy or from a bag."""
    encoding = message.format.split(";")[0] if hasattr(message, "format") else message.encoding
    if encoding in DEPTH_ENCODINGS:
        raise ImageError(f"{encoding} is a depth image; Placewise needs a colour or grey camera")
    if hasattr(message, "format"):
        return decode_bytes(message.data)
    try:
        return _decode_raw(message, ENCODING_ALIASES.get(encoding, encoding))
    except (ros_image.ImageError, cv2.error, ValueError, TypeError) as error:
        size = f"{message.width}x{message.height} {encoding}"
        raise ImageError(f"cannot decode {len(message.data)} bytes as a {size} image") from error


def _decode_raw(message: Any, encoding: str) -> np.ndarray:
    bits, _, _, channels = ros_image.to_cvtype(encoding)
    if message.width * message.height == 0:
        raise ValueError("empty image")
    height = message.height * 3 // 2 if encoding in ("nv12", "nv21") else message.height
    rows = np.frombuffer(message.data, np.uint8, height * message.step).reshape(height, message.step)
    unpadded = SimpleNamespace(
        encoding=encoding,
        height=height,
        width=message.width,
        is_bigendian=bool(message.is_bigendian),
        data=np.ascontiguousarray(rows[:, : message.width * channels * bits // 8]),
    )
    image = ros_image.image_to_cvimage(cast(Any, unpadded), "bgr16" if bits == 16 else "bgr8")
    if bits == 16:  # many sensors fill only the low 10 or 12 bits
        image = image.astype(np.uint16) >> max(int(image.max()).bit_length() - 8, 0)
    return image.astype(np.uint8, copy=False)


def network_input(image: np.ndarray) -> np.ndarray:
    """The whole picture, uncropped, stretched to the one size that all networks take."""
    while image.shape[1] >= 2 * INPUT_WIDTH and image.shape[0] >= 1.5 * INPUT_HEIGHT:
        # Exact halving averages every pixel and is OpenCV's fastest way to do so.
        even = image[: image.shape[0] // 2 * 2, : image.shape[1] // 2 * 2]
        image = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(image, (INPUT_WIDTH, INPUT_HEIGHT), interpolation=cv2.INTER_LINEAR)


def coarse_picture(image: np.ndarray) -> np.ndarray:
    samples = cv2.resize(image, (64, 48), interpolation=cv2.INTER_NEAREST)
    return cv2.resize(samples, (16, 12), interpolation=cv2.INTER_AREA)


def is_blank(coarse: np.ndarray) -> bool:
    """Whether a coarse picture has no structure beyond sensor noise, as with a covered lens."""
    return bool(cv2.meanStdDev(coarse)[1].max() < BLANK_DEVIATION)
