import io

import cv2
import numpy as np
import pytest
from cameras import ENCODINGS, encoded, is_grey, mosaic
from PIL import Image as Pillow
from sensor_msgs.msg import CompressedImage, Image

from placewise_core.decoding import decode_bytes, decode_message
from placewise_core.errors import ImageError
from placewise_core.images import coarse_picture, encode_jpeg, is_blank, list_images, network_input

RANDOM = np.random.default_rng(0)
PICTURE = cv2.resize(RANDOM.integers(0, 256, (3, 4, 3), np.uint8), (64, 48))


@pytest.mark.parametrize("padding", [0, 8])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_encodings_give_the_same_picture(encoding, padding):
    decoded = decode_message(encoded(PICTURE, encoding, padding)).image
    expected = cv2.cvtColor(PICTURE, cv2.COLOR_BGR2GRAY)[..., None] if is_grey(encoding) else PICTURE
    assert (decoded.shape, decoded.dtype) == (PICTURE.shape, np.uint8)
    assert np.abs(decoded.astype(int) - expected).mean() < 3.5


@pytest.mark.parametrize("padding", [0, 8])
def test_cv_bridge_decodes_the_same(padding):
    bridge = pytest.importorskip("cv_bridge").CvBridge()
    compared = 0
    for message in (encoded(PICTURE, encoding) for encoding in ENCODINGS if "@" not in encoding):
        try:
            theirs = bridge.imgmsg_to_cv2(message, "bgr8")
        except (TypeError, KeyError):  # for encodings that it does not convert
            continue
        ours = decode_message(encoded(PICTURE, message.encoding, padding)).image
        assert np.abs(ours.astype(int) - theirs).max() <= 1, message.encoding
        compared += 1
    assert compared >= 8


@pytest.mark.parametrize(
    ("kind", "pixels", "label"),
    [
        (".jpg", PICTURE, "jpg"),
        (".jpg", PICTURE, "yuv422_yuy2; jpeg compressed mono8"),
        (".jpg", PICTURE[..., ::-1], "rgb8; jpeg compressed rgb8"),
        (".png", PICTURE.astype(np.uint16) << 4, "bgr16; png compressed bgr16"),
        (".png", mosaic(PICTURE, "rggb"), "bayer_rggb8; png compressed "),
    ],
)
def test_compressed_pictures_are_the_same_too(kind, pixels, label):
    message = CompressedImage(format=label, data=cv2.imencode(kind, pixels)[1].tobytes())
    assert np.abs(decode_message(message).image.astype(int) - PICTURE).mean() < 3.5


@pytest.mark.parametrize("reduced", [False, True])
def test_a_photo_is_turned_as_its_exif_says(reduced):
    exif, file = Pillow.Exif(), io.BytesIO()
    exif[0x0112] = 6
    Pillow.fromarray(cv2.resize(PICTURE, (2000, 1500))[..., ::-1]).save(file, "JPEG", exif=exif)
    image, size = decode_bytes(file.getvalue(), reduced)
    assert (image.shape[1::-1], size) == (((375, 500), (1500, 2000)) if reduced else ((1500, 2000), None))
    assert np.abs(cv2.resize(image, (48, 64)).astype(int) - np.rot90(PICTURE, -1)).mean() < 3


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (Image(encoding="16UC1"), "depth"),
        (CompressedImage(format="32FC1; compressedDepth"), "depth"),
        (Image(encoding="bgr8", width=64, height=48, step=64, data=bytes(64 * 48)), "64x48 bgr8"),
        (Image(encoding="sepia", width=1, height=1, step=1, data=bytes(1)), "sepia"),
        (Image(encoding="rgb8"), "0x0"),
        (Image(encoding="rgb8", width=10_000, height=10_000), "more than 67,108,864 pixels"),
        (CompressedImage(format="pgm", data=b"P5 10000 10000 255 "), "more than"),
        (CompressedImage(format="pgm", data=b"P5 90000 90000 255 "), "more than"),
        (CompressedImage(format="jpeg"), "empty"),
        (CompressedImage(format="jpeg", data=encode_jpeg(PICTURE)[:-200] + bytes(200)), "damaged"),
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
