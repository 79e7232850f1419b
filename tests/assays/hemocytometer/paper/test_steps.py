"""The paper's steps, one by one."""

import cv2
import numpy as np
import pytest

from appliance.assays.hemocytometer.paper.features import DESCRIPTORS, Feature, hog
from appliance.assays.hemocytometer.paper.search import PATCH_PX, search_levels, stretched_grey
from appliance.assays.hemocytometer.paper.suppression import suppress
from appliance.errors import RefusalError
from appliance.imaging.frame import Frame

FEATURES = [
    Feature("hog", {"cell_px": 6}),
    Feature("lbp", {"neighbours": 8, "radius_px": 4}),
    Feature("lpq", {"window_px": 9}),
]


def test_the_stretch_saturates_one_percent_at_each_end():
    ramp = np.linspace(0, 1, 40_000).reshape(200, 200)
    grey = stretched_grey(Frame(np.rint(30 + 200 * ramp).astype(np.uint8)))
    assert (grey == 0).mean() == pytest.approx(0.01, abs=0.005)
    assert (grey == 255).mean() == pytest.approx(0.01, abs=0.005)
    assert grey[100, 0] == pytest.approx(128, abs=2)


def test_grey_weighs_red_green_and_blue_as_the_paper_does():
    colours = np.array([[[0, 0, 0], [255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]]], np.uint8)
    assert stretched_grey(Frame(colours)).tolist() == [[0, 76, 150, 29, 255]]


@pytest.mark.parametrize("diameter", [10, 40])
def test_only_windows_on_edges_are_searched(diameter):
    pixels = cv2.circle(np.full((300, 400), 180, np.uint8), (250, 100), diameter // 2, 60, 1 + diameter // 16)
    distances = np.hypot(*(search_levels(Frame(pixels), diameter)[0].centres - (250.5, 100.5)).T)
    assert distances.min() < 0.15 * diameter
    assert distances.max() < 1.3 * diameter


@pytest.mark.parametrize("noise", [0, 0.4, 3, 30])
def test_noise_leaves_nothing_to_search(noise):
    pixels = np.random.default_rng(0).normal(128, noise, (300, 400)).round().clip(0, 255).astype(np.uint8)
    assert [len(level.corners) for level in search_levels(Frame(pixels), 20)] == [0, 0]


def test_a_search_too_large_for_memory_is_refused():
    with pytest.raises(RefusalError, match="too small"):
        search_levels(Frame(np.zeros((2000, 2000), np.uint8)), 3)


@pytest.mark.parametrize("feature", FEATURES, ids=lambda feature: feature.name)
def test_describing_in_bands_changes_nothing(feature):
    image = np.random.default_rng(0).integers(0, 256, (700, 60), np.uint8)
    corners = np.array([(row, column) for row in range(0, 700 - PATCH_PX, 50) for column in (0, 60 - PATCH_PX)])
    batches = list(feature.batches(image, corners))
    assert len(batches) > 1
    whole = DESCRIPTORS[feature.name](image, corners, **feature.parameters)
    np.testing.assert_allclose(np.concatenate(batches), whole, atol=0.01)


def test_hog_votes_for_the_direction_in_which_it_gets_brighter():
    rightwards = np.tile(np.arange(0, 200, 4, dtype=np.uint8), (50, 1))
    turned = [np.ascontiguousarray(np.rot90(rightwards, -turns)) for turns in range(4)]
    votes = [hog(image, np.array([[5, 5]]), cell_px=6).reshape(-1, 8).sum(axis=0) for image in turned]
    assert [each.argmax() for each in votes] == [0, 2, 4, 6]


@pytest.mark.parametrize(("apart", "kept"), [(7, [1]), (8, [1, 0])])
def test_windows_that_share_over_a_quarter_become_the_surer_one(apart, kept):
    assert suppress(np.array([[0, 0], [apart, 0]]), np.array([10, 10]), np.array([0.6, 0.9])) == kept


def test_overlap_is_taken_over_the_smaller_window():
    assert suppress(np.array([[0, 0], [5, 5]]), np.array([40, 10]), np.array([0.9, 0.8])) == [0]


def test_a_window_stays_exactly_when_no_surer_one_that_stays_overlaps_it():
    rng = np.random.default_rng(0)
    centres, sides, scores = 3.0 * rng.integers(0, 80, (400, 2)), rng.choice([16.0, 32.0], 400), rng.random(400)
    low, high = centres - sides[:, None] / 2, centres + sides[:, None] / 2
    shared = np.maximum(np.minimum(high[:, None], high) - np.maximum(low[:, None], low), 0).prod(axis=2)
    gives_way = (shared > np.minimum.outer(sides, sides) ** 2 / 4) & (scores[:, None] < scores)
    kept = suppress(centres, sides, scores)
    assert np.flatnonzero(~gives_way[:, kept].any(axis=1)).tolist() == sorted(kept)
