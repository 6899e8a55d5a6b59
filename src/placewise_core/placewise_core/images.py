"""Lists and encodes pictures, and prepares them for the networks."""

from pathlib import Path

import cv2
import numpy as np
from natsort import natsorted, ns

from placewise_core.inference.identity import INPUT_HEIGHT, INPUT_WIDTH
from placewise_core.optics import Rectifier

IMAGE_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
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


def encode_jpeg(image: np.ndarray, quality: int = 80) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def encode_png(image: np.ndarray) -> bytes:
    return cv2.imencode(".png", image)[1].tobytes()


def network_input(
    image: np.ndarray, rectifier: Rectifier | None = None, size: tuple[int, int] = (INPUT_WIDTH, INPUT_HEIGHT)
) -> np.ndarray:
    """The picture, whole unless it is rectified, stretched to the size that the networks start from."""
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 1.5 * size[1]:
        # Exact halving averages every pixel and is OpenCV's fastest way to do so.
        even = image[: image.shape[0] // 2 * 2, : image.shape[1] // 2 * 2]
        image = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return rectifier(image, size) if rectifier else cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)


def resized(picture: np.ndarray, sizes: list[tuple[int, int]]) -> list[np.ndarray]:
    return [picture if size == picture.shape[1::-1] else cv2.resize(picture, size) for size in sizes]


def coarse_picture(image: np.ndarray) -> np.ndarray:
    samples = cv2.resize(image, (64, 48), interpolation=cv2.INTER_NEAREST)
    return cv2.resize(samples, (16, 12), interpolation=cv2.INTER_AREA)


def is_blank(coarse: np.ndarray) -> bool:
    """Whether a coarse picture has no structure beyond sensor noise, as with a covered lens."""
    return bool(cv2.meanStdDev(coarse)[1].max() < BLANK_DEVIATION)
