"""Elongated spermatids by a derivative-of-Gaussian filter, and how far neighbours differ in direction."""

import cv2
import numpy as np

from appliance.assays.testis.germ_net import WORKING_UM_PER_PX, Tissue
from appliance.assays.testis.haralick import LEVELS, haralick
from appliance.imaging.frame import Array

_SIGMA = 0.65 / WORKING_UM_PER_PX  # half a head's thickness
_FLAT = 0.07  # a weaker response, in the stain of a dark nucleus, is no line
_LIKELY = 90  # of 255. The filter alone also answers to tails, the wall and the rims of nuclei.
_LEAST_AREA = 6
_CLUSTER = 7


def stained_lines(stain: Array) -> Array:
    """The light-line class of the basic image features (Crosier and Griffin 2010), in a picture of stain."""
    smooth = cv2.GaussianBlur(stain, (0, 0), _SIGMA)
    xx, yy, xy = (cv2.Sobel(smooth, -1, *order, scale=_SIGMA**2 / 4) for order in ((2, 0), (0, 2), (1, 1)))
    slope = cv2.magnitude(*(cv2.Sobel(smooth, -1, *order, scale=_SIGMA / 8) for order in ((1, 0), (0, 1))))
    curvature, saddle = xx + yy, cv2.magnitude(xx - yy, 2 * xy)
    line = (saddle - curvature) / np.float32(np.sqrt(2))
    # Blobs are let in, since a head that is cut across is one.
    is_line: Array = (line > _FLAT) & (line > saddle) & (line > 1.2 * slope)
    return is_line


def find_heads(tissue: Tissue) -> tuple[Array, Array]:
    """Each head's (x, y), and the direction of its principal axis."""
    mask = stained_lines(tissue.stain) & (tissue.heads > _LIKELY)
    count, pieces, facts, centres = cv2.connectedComponentsWithStats(mask.view(np.uint8), connectivity=4)
    rows, columns = np.nonzero(mask)
    owners: Array = pieces[rows, columns]
    x, y = columns - centres[owners, 0], rows - centres[owners, 1]
    across, both = (np.bincount(owners, each, count) for each in (x * x - y * y, 2 * x * y))
    kept = (facts[:, cv2.CC_STAT_AREA] >= _LEAST_AREA) & (np.arange(count) > 0)
    return centres[kept], np.arctan2(both, across)[kept] / 2


def orientation_statistics(centres: Array, angles: Array) -> Array:
    """(n, 13): Haralick's statistics of the directions that occur together in each object's cluster of neighbours.

    Directions are taken against the object's own, so that turning the slide changes nothing.
    """
    if len(centres) < _CLUSTER:
        return haralick(np.zeros((0, LEVELS, LEVELS)))
    clusters = np.argpartition(np.linalg.norm(centres[:, None] - centres, axis=2), _CLUSTER - 1)[:, :_CLUSTER]
    bins = np.rint((angles[clusters] - angles[:, None]) / np.pi * LEVELS + LEVELS / 2).astype(int) % LEVELS
    counts = np.eye(LEVELS)[bins].sum(axis=1)
    return haralick(counts[:, :, None] * (counts[:, None, :] - np.eye(LEVELS)))
