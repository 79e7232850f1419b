"""Where a head's flagellum starts, and its midpiece's width and angle."""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from appliance.assays.sperm.head import Head
from appliance.assays.sperm.parts import ACROSOME, MIDPIECE
from appliance.assays.sperm.points import corner_of, middle_of, piece_at, points_of, values_at
from appliance.imaging.frame import Array
from appliance.vision.binary import grown
from appliance.vision.outlines import Outlines

# Lengths are in the field's typical head lengths, so that a small head's tail is judged like any other.
_GAP = 0.2  # between the head and its midpiece, in the mask
_NEIGHBOURHOOD = 2.5
_SHORTEST_MIDPIECE = 0.4  # a shorter one is a scrap of mask
_LONGEST_MIDPIECE = 2.2  # a longer one has joined another

_FURTHEST_NECK, _PASSING = 0.75, 0.4  # from the rear pole, in the head's own lengths
_NO_ACROSOME = 0.05  # of the head's area
_BESIDE = np.array([2, -2, 2j, -2j])


@dataclass(frozen=True)
class Neck:
    """`start` is where the flagellum leaves the head, along `heading`. `width` is in pixels, `angle` in degrees."""

    start: complex
    heading: complex
    width: float | None
    angle: float | None


def neck_of(head: Head, heads: Outlines, parts: Array, unit: float) -> Neck | None:
    """None where no midpiece or tail reaches the back of the head."""
    close = heads.window(head.number, math.ceil(_GAP * unit) + 1)
    near = grown(heads.ids[close] == head.number, _GAP * unit) & (parts[close] >= MIDPIECE)
    points, is_midpiece = points_of(near, corner_of(close)), parts[close][near] == MIDPIECE
    # Another cell's tail may pass by, so a midpiece is believed further from the rear pole than a tail is.
    rear = head.centre - head.front * head.shape.length / 2
    distance = np.abs(points - rear)
    if np.count_nonzero(head.parts == ACROSOME) < _NO_ACROSOME * head.shape.area:  # any side may be the rear
        distance = np.minimum(distance, np.abs(points - head.centre) / 2)
    misfit = distance / head.shape.length + np.where(is_midpiece, 0, _PASSING)
    if not len(points) or misfit.min() > _FURTHEST_NECK:
        return None
    best = int(misfit.argmin())
    start = middle_of(points[np.abs(points - points[best]) < 2 * _GAP * unit])

    window = heads.window(head.number, round(_NEIGHBOURHOOD * unit))
    around, seed = parts[window], points[best] - corner_of(window)
    piece, box = piece_at(around == MIDPIECE if is_midpiece[best] else around >= MIDPIECE, seed)
    first = points_of(piece, corner_of(window) + corner_of(box))
    distances = np.abs(first - start)
    stretch = middle_of(first[distances < 0.8 * unit]) - start
    heading = stretch / abs(stretch) if abs(stretch) > 0.08 * unit else -head.front

    length = float(distances.max()) + _GAP * unit / 2
    beside = values_at(heads.ids, first[:, None] + _BESIDE)
    is_shared = ((beside > 0) & (beside != head.number)).any()
    if is_shared or not (is_midpiece[best] and _SHORTEST_MIDPIECE < length / unit < _LONGEST_MIDPIECE):
        return Neck(start, heading, None, None)
    return Neck(start, heading, len(first) / length, abs(math.degrees(cmath.phase(-heading / head.front))))
