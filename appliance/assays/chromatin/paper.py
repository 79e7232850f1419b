"""Granules as Tang, Mat Isa and Ch'ng (2015) find them. docs/chromatin-paper.md lists what their text leaves open."""

import cv2
import numpy as np

from appliance.assays.chromatin.granules import LEVELS, Granules
from appliance.assays.chromatin.patch import Patch, grey_of
from appliance.imaging.frame import Array
from appliance.vision.fuzzy import fuzzy_centres

_FEWEST_CLUSTERS = 2 * len(LEVELS)  # so that the highest level leaves the paler half of the clusters out
_SATURATED = 1  # percent of the pixels, at each end of the stretch


def find_granules(patch: Patch) -> Granules:
    cut_out = grey_of(patch.cut_out)
    grey = stretched(patch.grey, cut_out)
    histogram = np.bincount(stretched(cut_out, cut_out).ravel(), minlength=256)
    clusters = clusters_of_greys(histogram, cluster_count(grey[patch.mask]))
    return granules_of_levels(np.where(patch.mask, 1 + clusters[grey], 0))


def stretched(grey: Array, cut_out: Array) -> Array:
    """By the stretch that spreads `cut_out` over the whole range."""
    darkest, brightest = np.percentile(cut_out, (_SATURATED, 100 - _SATURATED))
    eight_bit: Array = np.rint(255 * np.clip((grey - darkest) / max(brightest - darkest, 1e-6), 0, 1)).astype(np.uint8)
    return eight_bit


def cluster_count(nucleus: Array) -> int:
    """The grey value at the peak of its histogram. The stretch piles pixels up at both ends, which are no peaks."""
    return max(1 + int(np.bincount(nucleus, minlength=256)[1:-1].argmax()), _FEWEST_CLUSTERS)


def clusters_of_greys(histogram: Array, count: int) -> Array:
    """Each grey value's cluster, from 0 for the darkest. There are no more clusters than greys."""
    greys = np.flatnonzero(histogram)
    count = min(count, len(greys))
    # The centres start where random memberships send them: thick where the pixels are.
    shares = np.cumsum(histogram[greys]) / histogram.sum()
    start = np.interp((np.arange(count) + 0.5) / count, np.append(0, shares), np.append(greys[0] - 1, greys) + 0.5)
    centres = fuzzy_centres(greys.astype(float), histogram[greys], start)
    nearest = np.abs(np.arange(len(histogram))[:, None] - centres).argmin(axis=1)
    clusters: Array = np.searchsorted(np.unique(nearest[greys]), nearest)  # a cluster with no pixel is no level
    return clusters


def granules_of_levels(levels: Array) -> Granules:
    """`levels` holds the lowest level that takes each pixel, and 0 outside the nucleus.

    A region that overlaps one from a lower level, or joins several, gives way to them.
    """
    ids = np.zeros(levels.shape, np.int32)
    first_levels: list[int] = []
    for level in LEVELS:
        if level >= levels.max():  # the palest cluster is the ground on which granules lie
            break
        count, regions = cv2.connectedComponents(((levels > 0) & (levels <= level)).view(np.uint8), connectivity=8)
        regions = np.asarray(regions, np.int32)
        is_new = np.arange(count) > 0
        is_new[regions[ids > 0]] = False
        ids += ((len(first_levels) + np.cumsum(is_new)) * is_new).astype(np.int32)[regions]
        first_levels += [level] * int(is_new.sum())
    return Granules(ids, np.array(first_levels, int))
