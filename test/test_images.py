import cv2
import numpy as np
import pytest
from sensor_msgs.msg import CompressedImage, Image

from placewise_core.errors import ImageError
from placewise_core.images import (
    coarse_picture,
    decode_message,
    encode_jpeg,
    is_blank,
    list_images,
    network_input,
)

RANDOM = np.random.default_rng(0)
PICTURE = cv2.resize(RANDOM.integers(0, 256, (3, 4, 3), np.uint8), (64, 48))
GREY = cv2.cvtColor(PICTURE, cv2.COLOR_BGR2GRAY)


def message(pixels, encoding, padding=0):
    rows = np.pad(
        np.ascontiguousarray(pixels).view(np.uint8).reshape(len(pixels), -1), ((0, 0), (0, padding))
    )
    is_bigendian = pixels.dtype.byteorder == ">"
    return Image(
        height=48,
        width=64,
        encoding=encoding,
        step=rows.shape[1],
        data=rows.tobytes(),
        is_bigendian=is_bigendian,
    )


@pytest.mark.parametrize("padding", [0, 6])
@pytest.mark.parametrize(
    ("encoding", "pixels", "expected"),
    [
        ("bgr8", PICTURE, PICTURE),
        ("8UC3", PICTURE, PICTURE),
        ("rgb8", PICTURE[..., ::-1], PICTURE),
        ("rgba8", cv2.cvtColor(PICTURE, cv2.COLOR_BGR2RGBA), PICTURE),
        ("yuv422_yuy2", cv2.cvtColor(PICTURE, cv2.COLOR_BGR2YUV_YUY2), PICTURE),
        ("rgb16", (PICTURE[..., ::-1].astype(np.uint16) * 257).astype(">u2"), PICTURE),
        ("mono8", GREY, GREY[..., None]),
        ("mono16", GREY.astype(np.uint16) << 4, GREY[..., None]),
    ],
)
def test_encodings_give_the_same_picture(encoding, pixels, expected, padding):
    decoded = decode_message(message(pixels, encoding, padding))
    assert (decoded.shape, decoded.dtype) == (PICTURE.shape, np.uint8)
    assert np.abs(decoded.astype(int) - expected).mean() < 3


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (message(GREY.astype(np.uint16), "16UC1"), "depth"),
        (CompressedImage(format="32FC1; compressedDepth"), "depth"),
        (message(GREY, "bgr8"), "64x48 bgr8"),
        (message(GREY, "sepia"), "sepia"),
        (Image(encoding="rgb8"), "0x0"),
        (CompressedImage(format="jpeg"), "empty"),
        (CompressedImage(format="jpeg", data=encode_jpeg(PICTURE)[:-200]), "damaged"),
    ],
)
def test_bad_images_are_refused(bad, cause):
    with pytest.raises(ImageError, match=cause):
        decode_message(bad)


@pytest.mark.parametrize("size", [(1, 1), (64, 32), (1226, 370), (1232, 1616), (4001, 3001)])
def test_any_size_is_stretched_whole(size):
    resized = network_input(cv2.resize(PICTURE, size))
    assert resized.shape == (336, 448, 3)
    assert size == (1, 1) or np.abs(cv2.resize(resized, (64, 48)).astype(int) - PICTURE).mean() < 3


def test_noise_is_blank_and_a_dim_picture_is_not():
    assert is_blank(coarse_picture(RANDOM.normal(20, 5, (240, 320, 3)).astype(np.uint8)))
    assert not is_blank(coarse_picture(PICTURE // 10))


@pytest.mark.parametrize(
    "names", [["f2.JPG", "f10.png", "F11.jpg"], ["t9.5.jpeg", "t12.25.jpeg", "t12.5.jpeg"]]
)
def test_images_are_listed_in_natural_order(tmp_path, names):
    for name in [*names, "._f1.jpg", "notes.txt"]:
        (tmp_path / name).touch()
    assert [path.name for path in list_images(tmp_path)] == names
