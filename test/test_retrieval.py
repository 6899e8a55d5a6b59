import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from placewise.bench.padding import padded
from sbow_localizer.retrieval.block_match import match_blocks
from sbow_localizer.retrieval.candidates import Retriever
from sbow_localizer.retrieval.descriptors import pack, unit
from sbow_localizer.retrieval.pole_match import refined_by_poles
from sbow_localizer.retrieval.ranking import likeliest
from sbow_localizer.tracking.view import make_view

RANDOM = np.random.default_rng(0)
GRIDS = unit(RANDOM.normal(size=(5, 12, 16, 64)).astype(np.float32))


def similarities(view):
    packed = np.stack([*map(pack, GRIDS)])
    return match_blocks(view, np.ones((12, 16), np.float32), packed, np.ones((5, 12, 16), bool)).similarity


def share_found(keyframe_map, views, truths):
    retriever, right = Retriever(keyframe_map), []
    for sighting, truth in zip(views, truths, strict=True):
        view = make_view(*sighting, keyframe_map.projection)
        found = retriever.find(view.descriptors, view.weights)
        right.append(
            keyframe_map.keyframes.pose(found.keyframes[found.similarity.argmax()]).distance_to(truth) < 1.5
        )
    return np.mean(right)


def test_parts_of_a_picture_may_shift_differently_but_not_scatter():
    parallax = np.vstack([GRIDS[2][:6], np.roll(GRIDS[2][6:], 3, axis=1)])
    scattered = RANDOM.permutation(GRIDS[2].reshape(-1, 64)).reshape(GRIDS[2].shape)
    assert similarities(parallax)[2] > 0.7 * similarities(GRIDS[2])[2]
    assert similarities(parallax)[2] > 3 * max(
        np.delete(similarities(parallax), 2).max(), similarities(scattered)[2]
    )


def test_poles_that_line_up_refine_the_offset():
    view = np.array([0.3, 0.7, np.nan])
    assert 0.09 < refined_by_poles(0.08, view, np.array([0.2, 0.6, np.nan])) < 0.1
    assert refined_by_poles(0.08, view, np.array([0.45, 0.9, np.nan])) == pytest.approx(0.08, abs=1e-3)


@pytest.mark.parametrize("turn", [(0, 0, 15), (8, 0, 0)], ids=["rolled", "pitched"])
def test_a_view_is_found_from_a_camera_that_leans_without_saying_so(day_map, dusk, lookout, turn):
    matrix = np.reshape(dusk.optics.camera.matrix(), (3, 3))
    warp = matrix @ cv2.Rodrigues(np.array(turn) * math.pi / 180)[0] @ np.linalg.inv(matrix)
    frames = [
        replace(dusk[n], image=cv2.warpPerspective(dusk[n].image, warp, (320, 240))) for n in range(0, 180, 6)
    ]
    assert share_found(day_map, lookout.watch(frames), dusk.poses[:180:6]) > 0.85


def test_thousands_of_keyframes_that_share_its_parts_do_not_hide_a_place(day_map, dusk_views, dusk, tmp_path):
    views, truths = dusk_views[::4], dusk.poses[::4]
    assert (
        share_found(padded(day_map, 5000, tmp_path), views, truths)
        > share_found(day_map, views, truths) - 0.05
        > 0.85
    )


@pytest.mark.parametrize("size", [5, 300, 20_011])
def test_the_likeliest_are_exactly_the_largest(size):
    values = np.random.default_rng(size).random(size)
    values[-1] = 2
    assert set(likeliest(values, 8)) == set(np.argsort(values)[-8:])
