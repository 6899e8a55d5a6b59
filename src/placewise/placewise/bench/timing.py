"""The clock, and the yardsticks that Placewise is held against."""

import statistics
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np

from placewise_core.decoding import decode_message
from sbow_localizer.paper.tf_idf import TfIdfIndex

WARM_UP = 3
ORB_FEATURES = 1000  # as ORB-SLAM takes
# A tree of ten branches over all the map's features, descended once for each feature, as in DBoW.
TREE: Any = {"algorithm": 5, "branching": 10, "trees": 1, "leaf_size": 10}
ONE_DESCENT: Any = {"checks": 1}
HAMMING = 9


class Figure(NamedTuple):
    name: str
    value: float
    unit: str
    remark: str = ""


def median_ms(action: Callable[[], object], repeats: int = 30) -> float:
    times = []
    for _ in range(repeats + WARM_UP):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times[WARM_UP:])


def yardstick_ms(threads: int, device: str = "cpu") -> float:
    """B: one plain torch fp32 pass of DINOv2-S at 322x238. Its weights do not change its time."""
    import timm  # slow to import
    import torch

    torch.set_num_threads(threads)
    model = timm.create_model("vit_small_patch14_dinov2", img_size=(238, 322)).to(device).eval()
    image = torch.randn(1, 3, 238, 322)
    with torch.inference_mode():
        return median_ms(lambda: model(image.to(device)).cpu(), repeats=15)


def orb_retrieval(mapped: Sequence[Any]) -> Callable[[Any], int]:
    """From an image message to the likeliest of the mapped ones, by ORB words in a vocabulary tree."""
    orb = cv2.ORB.create(ORB_FEATURES)

    def describe(message: Any) -> np.ndarray:
        keypoints, bits = orb.detectAndCompute(
            cv2.cvtColor(decode_message(message).image, cv2.COLOR_BGR2GRAY), None
        )
        return bits if keypoints else np.zeros((1, 32), np.uint8)

    def words(bits: np.ndarray) -> np.ndarray:
        return tree.knnSearch(bits, 1, params=ONE_DESCENT)[0].ravel()

    described = list(map(describe, mapped))
    tree = cv2.flann.Index(leaves := np.concatenate(described), TREE, HAMMING)
    index = TfIdfIndex.build(list(map(words, described)), len(leaves))
    return lambda message: int(index.search(words(describe(message))).argmax())
