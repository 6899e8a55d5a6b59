import numpy as np
import pytest

from sbow_localizer.matching.grid_match import match_grids, pack
from sbow_localizer.matching.inverted_file import InvertedFile
from sbow_localizer.matching.pole_match import match_poles
from sbow_localizer.matching.ranking import likeliest
from sbow_localizer.matching.vocabulary import unit

RANDOM = np.random.default_rng(0)


def test_words_count_only_where_they_lie_in_the_same_order():
    words = RANDOM.integers(500, size=(50, 12, 16))
    words[8] = words[7][:, ::-1]
    index = InvertedFile.build(words, 500)
    assert (index.words() == words).all()
    votes = index.search(np.eye(500)[np.roll(words[7], 4, axis=1).ravel()])
    assert votes.argmax() == 7
    assert votes[8] < votes[7] / 2


@pytest.mark.parametrize(("right", "down"), [(0, 0), (3, 1), (-5, -1)])
def test_grids_are_matched_at_their_shift(right, down):
    grids = unit(RANDOM.normal(size=(5, 12, 16, 64)).astype(np.float32))
    similarity, offsets, drops = match_grids(
        np.roll(grids[2], (down, right), (0, 1)), np.stack([*map(pack, grids)])
    )
    assert similarity[2] > 0.7
    assert np.delete(similarity, 2).max() < 0.05
    assert (16 * offsets[2], 12 * drops[2]) == pytest.approx((right, down), abs=0.05)


def test_poles_that_line_up_add_agreement_and_refine_the_offset():
    keyframes = np.array([[0.2, 0.6, np.nan], [0.45, 0.9, np.nan], [np.nan] * 3])
    agreement, offsets = match_poles(np.array([0.3, 0.7, np.nan]), keyframes, np.full(3, 0.08))
    assert agreement[0] > 0.5
    assert agreement[1:] == pytest.approx(0, abs=1e-3)
    assert 0.09 < offsets[0] < 0.1
    assert offsets[1:] == pytest.approx(0.08, abs=1e-3)


def test_the_inverted_file_alone_finds_most_places(day_map, dusk_views, dusk):
    vocabulary = day_map.vocabulary
    votes = (
        day_map.index.search(vocabulary.resemblance(vocabulary.describe(x["local_features"])))
        for _, x, _ in dusk_views
    )
    best = [day_map.keyframes.pose(each.argmax()) for each in votes]
    assert (
        np.mean([pose.distance_to(truth) < 1.5 for pose, truth in zip(best, dusk.poses, strict=True)]) > 0.8
    )


@pytest.mark.parametrize("size", [5, 300, 20_011])
def test_the_likeliest_are_exactly_the_largest(size):
    values = np.random.default_rng(size).random(size)
    values[-1] = 2
    assert set(likeliest(values, 8)) == set(np.argsort(values)[-8:])
