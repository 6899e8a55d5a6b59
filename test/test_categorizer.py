import cv2
import numpy as np
import pytest

from placewise_core.frames import Frame
from placewise_core.inference.perception import Perception
from wbn_place_categorizer.categorizer import Categorizer
from wbn_place_categorizer.temporal import PlaceFilter

KITCHEN, HALL, UNSURE = np.array([[0.9, 0.05, 0.05], [0.01, 0.98, 0.01], [0.5, 0.3, 0.2]])
VIEWS = np.random.default_rng(0).random((40, 12, 16))


def beliefs(readings, views=VIEWS, rate=5):
    steady = PlaceFilter(3)
    return np.array([steady.update(n / rate, views[n], reading) for n, reading in enumerate(readings)])


def test_one_odd_view_is_outvoted_and_two_mean_a_doorway():
    assert beliefs([KITCHEN] * 5 + [HALL, KITCHEN, KITCHEN, HALL, HALL]).argmax(1).tolist() == [0] * 9 + [1]


def test_a_first_frame_stands_as_it_is():
    assert beliefs([UNSURE])[0] == pytest.approx(UNSURE)


@pytest.mark.parametrize("rate", [1, 30])
def test_new_views_add_evidence_and_waiting_does_not(rate):
    assert beliefs([UNSURE] * 40, VIEWS[[0] * 40], rate)[-1] == pytest.approx(UNSURE)
    assert beliefs([UNSURE] * 40, VIEWS, rate)[-1, 0] > 0.7


def test_a_robot_that_stops_behind_a_doorway_still_changes_its_mind():
    assert beliefs([KITCHEN] * 5 + [HALL] * 10, VIEWS[[0, 1, 2, 3, 4] + [5] * 10])[-1].argmax() == 1


@pytest.mark.parametrize("stamp", [-1, 300])
def test_a_gap_or_a_step_back_in_time_ends_the_history(stamp):
    steady = PlaceFilter(3)
    for n in range(5):
        steady.update(n / 5, VIEWS[n], HALL)
    assert steady.update(stamp, VIEWS[4], UNSURE) == pytest.approx(UNSURE, abs=1e-6)


def test_walls_darkness_and_nonsense_are_unknown_at_once_and_a_dim_street_is_not(day):
    random, categorizer = np.random.default_rng(0), Categorizer()
    perception = Perception([categorizer.head])
    lit_wall = np.linspace(120, 200, 320)[None, :, None] * [0.85, 0.95, 1] + random.normal(
        0, 3, (240, 320, 1)
    )
    skirted_wall = np.concatenate([lit_wall[:200], lit_wall[200:] / 2])
    dark = day[10].image / 16 + random.normal(3, 2, (240, 320, 3))
    static = cv2.resize(random.random((30, 40, 3)) * 255, (320, 240), interpolation=cv2.INTER_NEAREST)
    street = day[10].image
    images = [street, lit_wall, street, skirted_wall, street, dark, street // 3]
    frames = [
        Frame("", n / 5, image.clip(0, 255).astype(np.uint8)) for n, image in enumerate([*images, static])
    ]
    names = [categorizer.update(frame, perception(frame.image)).name for frame in frames[:-1]]
    assert names == ["outdoor", "unknown"] * 3 + ["outdoor"]
    categorizer.reset()
    assert categorizer.update(frames[-1], perception(frames[-1].image)).name == "unknown"
