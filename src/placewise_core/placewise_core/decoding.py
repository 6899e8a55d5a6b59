"""From image files and ROS messages to 8-bit BGR arrays."""

import io
import warnings
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple, cast

import cv2
import numpy as np
from PIL import Image
from rosbags.image import image as ros_image

from placewise_core.errors import FileError, ImageError
from placewise_core.inference.identity import INPUT_HEIGHT, INPUT_WIDTH
from placewise_core.limits import MAX_PIXELS
from placewise_core.video_codecs import video_codec, video_remedy

DEPTH_ENCODINGS = {"16UC1", "16SC1", "32FC1", "64FC1"}
# What drivers mean by OpenCV's names, such as 8UC3, by the number of channels.
FROM_CHANNELS = {1: cv2.COLOR_GRAY2BGR, 2: cv2.COLOR_YUV2BGR_YUY2, 3: None, 4: cv2.COLOR_BGRA2BGR}
PLANAR_ROWS = {"nv12": 1.5, "nv21": 1.5, "nv24": 3}  # for each row of the picture
REDUCTIONS = {8: cv2.IMREAD_REDUCED_COLOR_8, 4: cv2.IMREAD_REDUCED_COLOR_4, 2: cv2.IMREAD_REDUCED_COLOR_2}
LEAST_SHARE = 0.9  # of the networks' input size
END_OF_JPEG = b"\xff\xd9"
DAMAGED = "the image is damaged or of an unknown format"
TOO_LARGE = f"the image has more than {MAX_PIXELS:,} pixels"

warnings.filterwarnings("ignore", module="PIL")  # it only reads headers for us, and our errors say more


class Decoded(NamedTuple):
    image: np.ndarray
    source_size: tuple[int, int] | None = None  # width and height, if the image is smaller than its source


def read_image(path: Path) -> np.ndarray:
    return decode_file(path).image


def decode_file(path: Path, reduced: bool = False) -> Decoded:
    try:
        return decode_bytes(path.read_bytes(), reduced)
    except ImageError as error:
        raise FileError(path, str(error)) from error


def decode_bytes(data: bytes, reduced: bool = False) -> Decoded:
    """With `reduced`, a large JPEG is decoded no larger than the networks need. EXIF rotation is applied."""
    width, height, is_jpeg = _read_header(data)
    spare = min(width / INPUT_WIDTH, height / INPUT_HEIGHT) / LEAST_SHARE if reduced and is_jpeg else 1
    factor = max((factor for factor in REDUCTIONS if factor <= spare), default=1)
    flags = REDUCTIONS.get(factor, cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
    try:
        image = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    except cv2.error as error:
        raise ImageError(DAMAGED) from error
    if image is None:
        raise ImageError(DAMAGED)
    if factor == 1:
        return Decoded(_eight_bits(image))
    is_turned = (image.shape[1] > image.shape[0]) != (width > height)
    return Decoded(image, (height, width) if is_turned else (width, height))


def decode_message(message: Any, reduced: bool = False) -> Decoded:
    """An `Image` or a `CompressedImage`, from rclpy or from a bag."""
    is_compressed = hasattr(message, "format")
    encoding, _, packing = (message.format if is_compressed else message.encoding).partition(";")
    if encoding in DEPTH_ENCODINGS or "compressedDepth" in packing:
        raise ImageError(f"{encoding} is a depth image; Placewise needs a colour or grey camera")
    if is_compressed:
        try:
            return _decode_compressed(bytes(message.data), encoding, packing, reduced)
        except ImageError as error:
            if codec := video_codec(message.format, bytes(message.data[:4])):
                raise ImageError(video_remedy(codec)) from error
            raise
    _check_size(message.width, message.height)
    try:
        return Decoded(_decode_raw(message, encoding))
    except (ros_image.ImageError, cv2.error, KeyError, ValueError, TypeError) as error:
        size = f"{message.width}x{message.height} {encoding}"
        raise ImageError(f"cannot decode {len(message.data)} bytes as a {size} image") from error


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise ImageError(TOO_LARGE)


def _read_header(data: bytes) -> tuple[int, int, bool]:
    if not data:
        raise ImageError("the image is empty")
    try:
        header = Image.open(stream := io.BytesIO(data))
    except Image.DecompressionBombError as error:
        raise ImageError(TOO_LARGE) from error
    except (OSError, ValueError) as error:
        raise ImageError(DAMAGED) from error
    _check_size(*header.size)
    is_jpeg = header.format in ("JPEG", "MPO")
    if is_jpeg and data.rfind(END_OF_JPEG, stream.tell()) < 0:  # OpenCV 4 would fill the rest with grey
        raise ImageError("the image is damaged: it is cut short")
    return *header.size, is_jpeg


def _decode_compressed(data: bytes, encoding: str, packing: str, reduced: bool) -> Decoded:
    """As compressed_image_transport packs it."""
    if encoding.startswith("bayer_") and encoding in ros_image.ENCODINGMAP:
        mosaic = np.ascontiguousarray(decode_bytes(data).image[..., 0])
        return Decoded(ros_image.convert_color(mosaic, encoding.replace("16", "8"), "bgr8"))
    image, size = decode_bytes(data, reduced)
    return Decoded(cv2.cvtColor(image, cv2.COLOR_RGB2BGR) if "compressed rgb" in packing else image, size)


def _decode_raw(message: Any, encoding: str) -> np.ndarray:
    if message.width * message.height == 0:
        raise ValueError("empty image")
    if encoding in PLANAR_ROWS:
        return _decode_planar(message, encoding)
    bits, kind, _, channels = ros_image.to_cvtype(encoding)
    rows = np.frombuffer(message.data, np.uint8, message.height * message.step).reshape(message.height, -1)
    unpadded = SimpleNamespace(
        encoding=encoding,
        height=message.height,
        width=message.width,
        is_bigendian=bool(message.is_bigendian),
        data=np.ascontiguousarray(rows[:, : message.width * channels * bits // 8]),
    )
    if kind != ros_image.Format.GENERIC:
        return _eight_bits(ros_image.image_to_cvimage(cast(Any, unpadded), f"bgr{bits}"))
    image, conversion = _eight_bits(ros_image.image_to_cvimage(cast(Any, unpadded))), FROM_CHANNELS[channels]
    return image if conversion is None else cv2.cvtColor(image, conversion)


def _decode_planar(message: Any, encoding: str) -> np.ndarray:
    """Drivers disagree on whether `step` counts the colour plane, so the length of the data decides."""
    width, height, data = message.width, message.height, np.frombuffer(message.data, np.uint8)
    rows = data.reshape(int(PLANAR_ROWS[encoding] * height), -1)
    if rows.shape[1] < width or rows.size < height * message.step:
        raise ValueError("too little data")
    if encoding != "nv24":
        return ros_image.convert_color(np.ascontiguousarray(rows[:, :width]), encoding, "bgr8")
    colour = rows[height:].reshape(height, -1)[:, : 2 * width].reshape(height, width, 2)
    doubled = np.dstack([rows[:height, :width], colour[..., 0], rows[:height, :width], colour[..., 1]])
    return np.ascontiguousarray(cv2.cvtColor(doubled.reshape(height, -1, 2), cv2.COLOR_YUV2BGR_YUY2)[:, ::2])


def _eight_bits(image: np.ndarray) -> np.ndarray:
    """Many sensors fill only the low 10, 12 or 14 bits. Floats run to 1, or are counts."""
    if image.dtype == np.uint8:
        return image
    image = np.nan_to_num(image, posinf=0).clip(0)
    if image.dtype.kind == "f" and image.max() <= 1:
        return (255 * image + 0.5).astype(np.uint8)
    spare = max(int(image.max()).bit_length() - 8, 0)
    return (image >> spare + spare % 2 if image.dtype.kind != "f" else image / 2**spare).astype(np.uint8)
