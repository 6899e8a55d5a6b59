import cv2
import numpy as np
import pytest
import torch

from placewise_core.augment import random_views, warp
from placewise_core.errors import FileError
from placewise_core.inference.perception import Perception
from placewise_core.values import Pole
from pole_nbv_planner.detection.detector import PoleDetector
from pole_nbv_planner.detection.labels import read_labels
from pole_nbv_planner.detection.scoring import ScoredImage, average_precision
from pole_nbv_planner.detection.training import poles_in_views
from pole_nbv_planner.landmarks import landmark_vector


def pole(x, score):
    return Pole(x, 0, 100, score)


def test_the_landmark_vector_holds_each_quarters_best_score():
    poles = [pole(0, 0.3), pole(99, 0.9), pole(100, 0.1), pole(400, 0.6)]
    assert landmark_vector(poles, 400) == pytest.approx([1, 0, 0, 2 / 3])


def test_average_precision_ignores_short_poles_and_counts_repeats_as_wrong():
    labelled = np.array([[100, 0, 54], [200, 0, 53], [300, 0, 200], [400, 0, 200]])
    detected = [pole(109, 0.9), pole(201, 0.8), pole(101, 0.7), pole(310, 0.6), pole(400, 0.5)]
    assert average_precision([ScoredImage(detected, labelled, 480, 360)]) == pytest.approx((1 + 2 / 4) / 3)


def test_labels_follow_the_picture_through_a_random_view():
    torch.manual_seed(0)
    images = torch.zeros(16, 1, 200, 200)
    images[..., 80:120, 109:111] = 1
    views = random_views(images, (0.8, 1.1), 1.3, 0.05)
    seen = poles_in_views(torch.tensor([[[0.1, -0.2, 0.2]]]).expand(16, 1, 3), views)[:, 0] * 200
    for image, label in zip(warp(images, views, "zeros")[:, 0], seen, strict=True):
        rows, columns = (image > 0.3).nonzero().numpy().T + 0.5
        assert label.tolist() == pytest.approx([columns.mean(), rows.min(), rows.max()], abs=2)


@pytest.mark.parametrize("scale", [1, 3])
def test_the_shipped_detector_reports_a_drawn_pole_in_source_pixels(day, scale):
    frame, detector = day[0], PoleDetector()
    cv2.line(frame.image, (205, 40), (205, 160), (25, 25, 25), 3)
    frame = type(frame)("", 0, cv2.resize(frame.image, None, fx=scale, fy=scale))
    poles = detector.detect(frame, Perception([detector.head])(frame.image))
    found = next(pole for pole in poles if abs(pole.x / scale - 205) < 4)
    assert found.score > 0.3
    assert (found.y_top / scale, found.y_bottom / scale) == pytest.approx((40, 160), abs=35)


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
