"""How long `placewise rooms train` takes for a user's 2,000 pictures, from a cold start."""

import subprocess
import time
from argparse import Namespace

import cv2

from placewise_core.decoding import read_image
from placewise_core.images import encode_jpeg
from wbn_place_categorizer.data.folders import read_pictures
from wbn_place_categorizer.data.pictures import DEFAULT_CLASSES

PICTURES = 2000


def measure(options: Namespace) -> None:
    pictures, folder = read_pictures([options.data / "rooms"], DEFAULT_CLASSES), options.scratch / "own"
    for picture in pictures[:: len(pictures) // PICTURES][:PICTURES]:
        copy = folder / picture.domain / str(picture.kind) / picture.path.name
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(encode_jpeg(cv2.resize(read_image(picture.path), (640, 480))))
    start = time.perf_counter()
    command = [
        "placewise",
        "rooms",
        "train",
        folder,
        "--device",
        options.device,
        "-o",
        options.scratch / "own.model",
    ]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    print(f"Training on {PICTURES} pictures of 640x480: {time.perf_counter() - start:.0f} s")
