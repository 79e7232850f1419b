"""Algorithm 1: the regions that may hold a head."""

import math

import cv2
import numpy as np

from appliance.assays.sperm.paper.clustering import two_means, way_to_second
from appliance.assays.sperm.paper.morphology import erase_by_size, erase_tails
from appliance.assays.sperm.paper.sizes import Sizes
from appliance.imaging.frame import Array
from appliance.vision.binary import disc, fill_holes

_MOST_POINTS = 60_000
_BAND_ROWS = 32  # six floats a pixel are too many for a whole picture
_LEAST_DARKENING = 0.08  # of the background's light
_LEAST_SEPARATION = 4.0  # in standard deviations of the background; halving plain noise gives 2.7


def staining(rgb: Array, *, crop: bool) -> Array | None:
    """Steps 1 to 4: each pixel's way from the major to the minor of two clusters in RGB and L*a*b*.

    None unless the minor one is clearly the darker: k-means finds two clusters in a blank field too.
    """
    step = max(1, round(np.sqrt(rgb[..., 0].size / _MOST_POINTS)))
    sample = _colours(rgb[::step, ::step]).reshape(-1, 6)
    light = sample[:, :3].mean(axis=1)
    dark = light < (light.min() + np.quantile(light, 0.75)) / 2
    if not dark.any():
        return None
    centres = two_means(sample, dark)
    dark = way_to_second(sample, centres) > 0.5
    ground, stain = centres[:, :3].mean(axis=1)
    if dark.mean() > 0.5 and not crop:  # a cut-out cell may fill most of its picture
        return None
    if ground - stain < max(_LEAST_DARKENING * ground, _LEAST_SEPARATION * light[~dark].std()):
        return None
    way = np.empty(rgb.shape[:2], np.float32)
    for top in range(0, len(rgb), _BAND_ROWS):
        way[top : top + _BAND_ROWS] = way_to_second(_colours(rgb[top : top + _BAND_ROWS]), centres)
    return way


def _colours(rgb: Array) -> Array:
    return cv2.merge([rgb, cv2.cvtColor(rgb, cv2.COLOR_RGB2LAB)])


def candidates(cells: Array, sizes: Sizes) -> Array:
    """Step 6, and algorithm 2's steps 1 and 2: the cells without their tails, where they are of a head's size."""
    vacuoles = erase_by_size(fill_holes(cells) - cells, 0, math.pi * sizes.radius**2)  # a coiled tail's loop is larger
    without_tails = erase_tails(cells | vacuoles, sizes.radius)
    opened = cv2.morphologyEx(without_tails, cv2.MORPH_OPEN, disc(sizes.radius / 2))
    return erase_by_size(opened, *sizes.candidate_areas)
