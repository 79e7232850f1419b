"""How brightly cells shine, in raw values over the background around them."""

import math

import cv2
import numpy as np

from appliance.assays.hep2.close_ups import CELL_RADIUS, RADII, SIDE, close_up
from appliance.imaging.frame import Array
from appliance.vision.raw_levels import averaged

_PEAK = 0.99  # a quantile of the cell: a few nuclear dots reach it, and a hot pixel does not
_IN_CELL = RADII.reshape(SIDE, SIDE)[::2, ::2] < CELL_RADIUS
_GROUND_REACH = 4  # cell diameters, at least
_PROBES = 7  # a side, over a field without cells


def peaks_of(close_ups: list[Array]) -> Array:
    values = np.stack([averaged(each, 2)[_IN_CELL] for each in close_ups])
    place = int(_PEAK * values.shape[1])
    peaks: Array = np.partition(values, place, axis=1)[:, place]
    return peaks


def clipped_shares(close_ups: list[Array], level: float) -> Array:
    shares: Array = (np.stack([each[::2, ::2][_IN_CELL] for each in close_ups]) >= level).mean(axis=1)
    return shares


def ground_at(plane: Array, centres: Array, diameter: float) -> Array:
    """What is left when everything up to several cells wide is taken away, so that uneven light is no signal."""
    block = min(max(1, round(diameter / 5), math.isqrt(plane.size) // 256), *plane.shape)
    small = cv2.blur(averaged(plane, block), (3, 3))
    reach = round(max(_GROUND_REACH * diameter, math.sqrt(plane.size) / 4) / block) | 1
    ground = cv2.morphologyEx(small, cv2.MORPH_OPEN, np.ones((reach, reach), np.uint8))
    columns, rows = np.minimum(centres // block, np.array(small.shape[::-1]) - 1).astype(int).T
    levels: Array = ground[rows, columns]
    return levels


def blank_signal(plane: Array) -> float:
    """Of a field with no cells to measure: as if they lay on a grid. Dust and a scale bar touch few of its points."""
    diameter = max(math.sqrt(plane.size) / 20, 4)
    steps = (np.arange(_PROBES) + 0.5) / _PROBES
    centres = np.array([(x * plane.shape[1], y * plane.shape[0]) for y in steps for x in steps])
    peaks = peaks_of([close_up(plane, (x, y), diameter) for x, y in centres])
    return max(0.0, float(np.quantile(peaks - ground_at(plane, centres, diameter), 0.7)))
