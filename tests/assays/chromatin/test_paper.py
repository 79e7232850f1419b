"""Tang's steps."""

import numpy as np
import pytest

from appliance.assays.chromatin.granules import LEVELS
from appliance.assays.chromatin.paper import cluster_count, clusters_of_greys, granules_of_levels, stretched
from appliance.vision.fuzzy import fuzzy_centres
from tests.assays.chromatin.nuclei import measures_of, nucleus


def test_the_greys_are_stretched_over_the_whole_range_whatever_a_stray_pixel():
    cut_out = np.append(np.repeat([40, 50, 90], 100), [0, 255])
    assert stretched(np.array([0, 40, 50, 90, 255]), cut_out).tolist() == [0, 0, 51, 255, 255]
    assert not stretched(*np.full((2, 4), 7.0)).any()


@pytest.mark.parametrize(("greys", "clusters"), [([5, 37, 37, 90], 37), ([2, 2, 90], 10), ([0, 0, 60, 255, 255], 60)])
def test_the_clusters_are_as_many_as_the_grey_of_the_nucleus_peak(greys, clusters):
    assert cluster_count(np.array(greys)) == clusters


def test_there_are_no_more_clusters_than_greys():
    assert clusters_of_greys(np.array([4, 0, 4, 4]), 50)[[0, 2, 3]].tolist() == [0, 1, 2]


def test_clusters_are_numbered_from_the_darkest_without_gaps():
    histogram = np.bincount(np.random.default_rng(0).normal(40, 12, 3000).clip(0).astype(int), minlength=256)
    clusters = clusters_of_greys(histogram, 40)[histogram > 0]
    assert (clusters[0], set(np.diff(clusters))) == (0, {0, 1})


def test_clustering_the_histogram_is_clustering_the_pixels():
    cmeans = pytest.importorskip("skfuzzy").cmeans
    pixels = np.random.default_rng(0).normal([30, 90, 170], 12, (300, 3)).clip(0).round().ravel()
    theirs = np.sort(cmeans(pixels[None], 3, 2, error=1e-7, maxiter=300, seed=0)[0].ravel())
    greys, counts = np.unique(pixels, return_counts=True)
    assert fuzzy_centres(greys, counts, np.array([10, 100, 200])) == pytest.approx(theirs, abs=0.05)


def test_a_region_that_grows_or_joins_others_gives_way_to_them():
    granules = granules_of_levels(np.array([[2, 1, 2, 9, 1, 3, 2, 9, 4, 5, 9, 6]]))
    assert granules.ids.tolist() == [[0, 1, 0, 0, 2, 0, 3, 0, 4, 0, 0, 0]]
    assert granules.first_levels.tolist() == [1, 1, 2, 4]


def test_a_nucleus_of_one_grey_is_not_one_granule():
    assert not granules_of_levels(np.ones((5, 5), int)).ids.any()


def test_later_levels_add_smaller_granules_as_published():
    planted = nucleus(variety=0.4)
    measures = measures_of(planted.pixels, planted.mask, method="paper")
    counts = [measures[f"granules_{level}"] for level in LEVELS]
    assert 0 < counts[0] < counts[2] < counts[4]
    assert measures["mean_granule_area_px_1"] > measures["mean_granule_area_px_4"] > 4
