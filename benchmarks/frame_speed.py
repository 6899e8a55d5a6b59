"""Times all three outputs for a frame, from its ROS message, against the yardstick B.

./run python benchmarks/frame_speed.py [--device D] [--threads N] [--full-precision]
"""

import argparse
from dataclasses import replace
from functools import partial
from itertools import cycle
from types import SimpleNamespace

import cv2
import numpy as np
from threadpoolctl import threadpool_limits
from timing import median_ms, yardstick_ms

from placewise.pipeline import Pipeline
from placewise.sightings import Lookout
from placewise_core.decoding import decode_message
from placewise_core.images import encode_jpeg
from placewise_core.inference.perception import Perception
from placewise_core.recordings.folder import ImageFolder
from placewise_sim import SAMPLE
from pole_nbv_planner.detection.detector import PoleDetector
from sbow_localizer.maps.building import build_map
from sbow_localizer.tracking.localizer import Localizer
from wbn_place_categorizer.categorizer import Categorizer

SIZES = ((320, 240), (640, 480), (1616, 1232))
FRAMES = 100


def raw(image: np.ndarray) -> SimpleNamespace:
    height, width = image.shape[:2]
    data = image[..., ::-1].tobytes()
    return SimpleNamespace(
        encoding="rgb8", width=width, height=height, step=3 * width, is_bigendian=0, data=data
    )


def jpeg(image: np.ndarray) -> SimpleNamespace:
    return SimpleNamespace(format="jpeg", data=encode_jpeg(image, 90))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--full-precision", action="store_true")
    options = parser.parse_args()
    categorizer, detector = Categorizer(), PoleDetector()
    perception = Perception(
        [categorizer.head, detector.head], options.device, options.threads, options.full_precision
    )
    pipeline = Pipeline(
        categorizer,
        detector,
        Localizer(build_map("day", Lookout(options.device).watch(ImageFolder(SAMPLE / "day")))),
    )
    frames = list(ImageFolder(SAMPLE / "dusk"))[:FRAMES]
    yardstick = yardstick_ms(options.threads, perception.device)
    cv2.setNumThreads(options.threads)

    def process(inputs: cycle) -> None:
        frame, message = next(inputs)
        frame = replace(frame, image=decode_message(message))
        pipeline.update(frame, perception(frame.image))

    print(f"{perception.device}: B = {yardstick:.1f} ms\n\n| Image | ms | Fraction of B |\n|---|---|---|")
    with threadpool_limits(1, "blas"):
        for size in SIZES:
            for encode in (raw, jpeg):
                inputs = cycle([(frame, encode(cv2.resize(frame.image, size))) for frame in frames])
                elapsed = median_ms(partial(process, inputs), FRAMES)
                print(
                    f"| {size[0]}x{size[1]} {encode.__name__} | {elapsed:.2f} | 1/{yardstick / elapsed:.1f} |"
                )


if __name__ == "__main__":
    main()
