"""Ranks earlier pictures by how likely they share objects with a new one, at a small part of the cost of comparing."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from appliance.imaging.frame import Array
from appliance.live.landmarks import Landmarks
from appliance.vision.clumps import close_pairs
from appliance.vision.ranges import spelt_out

NEIGHBOURS = 6  # of an object, on average
STEPS = 256  # along a picture's longer side; two sightings of an object mostly lie within one
MOST_VOTES = 1000
_PLACE_STEPS = 3


@dataclass(frozen=True)
class Links:
    """The lines between neighbouring objects, which look the same wherever the stage is.

    `shapes` stands for a line's length and direction, and is sorted. `middles` is x + iy, in `_PLACE_STEPS`.
    """

    shapes: Array
    middles: Array

    @classmethod
    def of(cls, landmarks: Landmarks) -> Self:
        step = float(landmarks.size.max()) / STEPS
        centres = landmarks.centres / step
        reach = math.sqrt(NEIGHBOURS * float(landmarks.size.prod()) / (math.pi * max(1, len(centres)))) / step
        left, right = (centres[each] for each in close_pairs(centres, reach))
        across, down = np.rint(right - left).astype(np.int32).T
        shapes = across * 4 * STEPS + down
        order = np.argsort(shapes)
        return cls(shapes[order], ((left + right)[order] @ [1, 1j] / (2 * _PLACE_STEPS)).astype(np.complex64))


def likeness(new: Links, old: Links) -> int:
    """Lines of one shape vote for the offset that would make them one. Gives the votes for none and for the best."""
    first, end = old.shapes.searchsorted(new.shapes), old.shapes.searchsorted(new.shapes, "right")
    counts = end - first
    if (skip := math.ceil(counts.sum() / MOST_VOTES)) > 1:
        counts *= np.arange(len(counts)) % skip == 0
    in_new, in_old = spelt_out(first, counts)
    apart = old.middles[in_old] - new.middles[in_new]
    offsets = (np.rint(apart.real) * STEPS + np.rint(apart.imag)).astype(int)
    # Dust on the sensor votes for no offset in every picture, and must not hide the best one.
    moved = offsets[offsets != 0]
    return len(offsets) - len(moved) + (int(np.bincount(moved - moved.min()).max()) if len(moved) else 0)
