import numpy as np
import pytest

from placewise_core.values import Pole
from sbow_localizer.paper.localizer import PaperLocalizer
from sbow_localizer.paper.orb_map import OrbFeatures, build_orb_map
from sbow_localizer.paper.tf_idf import TfIdfIndex


def pole_at(x):
    return [Pole(x, 0, 100, 0.9)]


@pytest.fixture(scope="module")
def orb_map(day_views):
    views = [
        (frame, features, pole_at(100) if n != 20 else [])
        for n, (frame, features, _) in enumerate(day_views[:120:3])
    ]
    return build_orb_map("day", views)


def test_the_index_gives_the_cosine_of_tf_idf_vectors():
    documents, query = [np.array([0, 0, 1]), np.array([1, 2]), np.zeros(0, int)], np.array([0, 1, 1])
    rarity = np.log(4 / np.array([1, 2, 1]))
    vectors = np.array([[2, 1, 0], [0, 1, 1], [1, 2, 0]]) * rarity
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    assert TfIdfIndex.build(documents, 3).search(query) == pytest.approx([*vectors[:2] @ vectors[2], 0])


def test_spatial_words_move_with_the_pole(orb_map):
    bits, points = np.arange(64, dtype=np.uint8).reshape(2, 32), np.array([[0.1, 0.2], [0.43, 0.8]])
    words = OrbFeatures(points, bits).spatial_words(orb_map.vocabulary, 0.3)
    shifted = OrbFeatures(np.add(points, [0.4, 0]), bits)
    assert (shifted.spatial_words(orb_map.vocabulary, 0.7) == words).all()
    assert (shifted.spatial_words(orb_map.vocabulary, 0.3) != words).all()


def test_only_views_with_a_pole_are_matched(orb_map, day_views):
    localizer = PaperLocalizer(orb_map)
    fix = localizer.update(*day_views[30][:2], [])
    assert not fix.summary.localized
    assert np.ptp(fix.probabilities) == 0
    fix = localizer.update(*day_views[30][:2], pole_at(103))
    assert (fix.keyframe, fix.summary.localized, round(fix.offset_px)) == (10, True, 3)
    localizer.reset()
    assert localizer.update(*day_views[60][:2], pole_at(100)).keyframe != 20


def test_evidence_accumulates_along_the_drive(orb_map, day_views, day):
    localizer = PaperLocalizer(orb_map)
    fixes = [localizer.update(frame, features, pole_at(100)) for frame, features, _ in day_views[70:100:3]]
    assert fixes[-1].summary.confidence > fixes[0].summary.confidence
    assert fixes[-1].summary.localized
    assert fixes[-1].pose.distance_to(day.poses[97]) < 2
