import math

import cv2
import numpy as np
import pytest
import torch

from placewise_core.errors import FileError
from placewise_core.inference.perception import Perception
from placewise_core.values import Pole
from pole_nbv_planner.detection.detector import PoleDetector, landmark_vector
from pole_nbv_planner.detection.examples import FRAMING, Example, viewed
from pole_nbv_planner.detection.labels import read_labels
from pole_nbv_planner.detection.maps import best_in_ranges
from pole_nbv_planner.detection.multi_encoder import MultiEncoder
from pole_nbv_planner.detection.scoring import ScoredImage, average_precision
from pole_nbv_planner.landmarks import quantize


def pole(x, score):
    return Pole(x, 0, 100, score)


def test_the_landmark_vector_holds_each_quarters_best_score():
    row = torch.tensor([[0.3, 0.9, 0.1, 0, 0, 0, 0, 0.6]])
    assert quantize(best_in_ranges(row)[0].numpy()) == pytest.approx([1, 0, 0, 2 / 3])


def test_the_papers_network_has_every_width_and_trains_every_encoder():
    sizes = [sum(p.numel() for p in MultiEncoder(width).parameters()) for width in (0.125, 0.25, 1)]
    assert sizes[1] / sizes[0] == pytest.approx(4, rel=0.02)
    assert sizes[2] == pytest.approx(35e6, rel=0.05)  # DexiNed's
    network = MultiEncoder(0.05)
    maps = network.maps(torch.rand(2, 3, 336, 448), None)
    assert (maps.mask.shape, maps.presence.shape, maps.ranges.shape) == ((2, 240, 320), (2, 80), (2, 4))
    maps.ranges.sum().backward()
    assert all(parameter.grad is not None for parameter in network.parameters())


def test_average_precision_ignores_short_poles_and_counts_repeats_as_wrong():
    labelled = np.array([[100, 0, 54], [200, 0, 53], [300, 0, 200], [400, 0, 200]])
    detected = [pole(109, 0.9), pole(201, 0.8), pole(101, 0.7), pole(310, 0.6), pole(400, 0.5)]
    assert average_precision([ScoredImage(detected, labelled, 480, 360)]) == pytest.approx((1 + 2 / 4) / 3)


def test_labels_follow_the_picture_through_a_random_view():
    random, mask = np.random.default_rng(0), np.zeros((200, 200), np.uint8)
    mask[90:110, 99:103] = 255
    example = Example(np.zeros((200, 200, 3), np.uint8), mask, np.array([[101, 90, 110]]) / 200)
    for _ in range(16):
        seen = viewed(example, FRAMING.draw(random), random)
        rows, columns = np.add((seen.mask > 80).nonzero(), 0.5)
        assert (200 * seen.poles[0]).tolist() == pytest.approx(
            [columns.mean(), rows.min(), rows.max()], abs=2
        )


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_a_shipped_detector_reports_a_drawn_pole_in_source_pixels(day, preset):
    frame, detector = day[0], PoleDetector(preset=preset)
    cv2.line(frame.image, (205, 40), (205, 160), (25, 25, 25), 3)
    perception = Perception([detector.head])
    for scale in (1, 3):
        scaled = type(frame)("", 0, cv2.resize(frame.image, None, fx=scale, fy=scale), camera=frame.camera)
        features = perception.see(scaled)
        found = next(pole for pole in detector.detect(scaled, features) if abs(pole.x / scale - 205) < 4)
        assert found.score > 0.3
        assert landmark_vector(features)[2] > 0
        assert (found.y_top / scale, found.y_bottom / scale) == pytest.approx((40, 160), abs=35)
        assert found.bearing == pytest.approx(-math.atan(45 / 228), abs=0.02)


@pytest.mark.parametrize("value", [1, 255])
def test_masks_alone_give_a_pole_for_each_upright_run(tmp_path, value):
    mask = np.zeros((100, 120), np.uint8)
    mask[10:80, 20:24] = mask[10:12, 20:60] = mask[30:60, 90:92] = value
    for part in ("images", "masks"):
        (tmp_path / part).mkdir()
        cv2.imwrite(str(tmp_path / part / "a.png"), mask)
    assert read_labels(tmp_path)[0].poles.tolist() == [[22, 10, 80], [91, 30, 60]]
    cv2.imwrite(str(tmp_path / "images" / "b.png"), mask)
    with pytest.raises(FileError, match=r"b\.png: has no mask"):
        read_labels(tmp_path)


def test_labels_as_a_spreadsheet_saves_them(tmp_path):
    (tmp_path / "images").mkdir()
    (tmp_path / "images" / "a.jpg").touch()
    (tmp_path / "poles.csv").write_bytes(
        b'\xef\xbb\xbfX,Frame,y_top,y_bottom\r\n\r\n5.5,"a.jpg",90,10\r\n,,,\r\n'
    )
    assert read_labels(tmp_path)[0].poles.tolist() == [[5.5, 10, 90]]
    (tmp_path / "poles.csv").write_text("frame,x,y_top,y_bottom\nb.jpg,1,2,3\n")
    with pytest.raises(FileError, match=r"line 2: there is no image 'b\.jpg'"):
        read_labels(tmp_path)
