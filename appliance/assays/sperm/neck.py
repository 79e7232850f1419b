"""Where a head's flagellum starts, and what its midpiece and the first stretch of its tail look like."""

import cmath
import math
from dataclasses import dataclass

import cv2
import numpy as np

from appliance.assays.sperm.head import Head, grown, points_of
from appliance.assays.sperm.parts import MIDPIECE, TAIL
from appliance.imaging.frame import Array
from appliance.vision.outlines import Outlines

# Lengths are in the field's typical head lengths, so that a small head's tail is judged like any other.
_GAP = 0.2  # between the head and its midpiece, in the mask
_NEIGHBOURHOOD = 2.5
_SHORTEST_MIDPIECE = 0.4  # a shorter one is a scrap of mask
_LONGEST_MIDPIECE = 2.2  # a longer one has joined another
_SMALLEST_LOOP = 0.015  # an area


@dataclass(frozen=True)
class Neck:
    """`start` is where the flagellum leaves the head, along `heading`. `width` is in pixels, `angle` in degrees."""

    start: complex
    heading: complex
    width: float | None
    angle: float | None
    is_coiled: bool


def neck_of(head: Head, heads: Outlines, parts: Array, unit: float) -> Neck | None:
    """None where no midpiece or tail reaches the back of the head."""
    window = heads.window(head.number, round(_NEIGHBOURHOOD * unit))
    origin, ids, around = complex(window[1].start, window[0].start), heads.ids[window], parts[window]
    flagella = around >= MIDPIECE
    own = ids == head.number
    near = grown(own, _GAP * unit) & flagella
    points = points_of(near, origin)
    if not len(points):
        return None
    is_midpiece, rear = around[near] == MIDPIECE, head.centre - head.front * head.shape.length / 2
    # Another cell's tail may pass by, so a midpiece is believed further from the rear pole than a tail is.
    misfit = np.abs(points - rear) / head.shape.length + np.where(is_midpiece, 0, 0.4)
    best = int(misfit.argmin())
    if misfit[best] > 0.75:
        return None
    seed = int((points[best] - origin).real), int((points[best] - origin).imag)
    piece = _piece(around == MIDPIECE if is_midpiece[best] else flagella, seed)
    start = complex(points[piece[near] & (np.abs(points - points[best]) < 2 * _GAP * unit)].mean())
    offsets = points_of(piece, origin) - start
    first_stretch = complex(offsets[np.abs(offsets) < 0.8 * unit].mean())
    heading = first_stretch / abs(first_stretch) if abs(first_stretch) > 0.08 * unit else -head.front
    others = grown((ids > 0) & ~own, _GAP * unit / 2)
    is_coiled = _is_coiled(_piece(flagella, seed), around, own, others, unit)

    length = float(np.abs(offsets).max()) + _GAP * unit / 2
    if not is_midpiece[best] or (piece & others).any() or not _SHORTEST_MIDPIECE < length / unit < _LONGEST_MIDPIECE:
        return Neck(start, heading, None, None, is_coiled)
    return Neck(start, heading, len(offsets) / length, abs(math.degrees(cmath.phase(-heading / head.front))), is_coiled)


def _piece(mask: Array, seed: tuple[int, int]) -> Array:
    filled = mask.astype(np.uint8)
    cv2.floodFill(filled, None, seed, (2,), flags=8)  # type: ignore[call-overload]
    piece: Array = filled == 2
    return piece


def _is_coiled(flagellum: Array, parts: Array, head: Array, other_heads: Array, unit: float) -> bool:
    """It stays by its own head, and closes a loop."""
    leaves = flagellum[0].any() or flagellum[-1].any() or flagellum[:, 0].any() or flagellum[:, -1].any()
    if leaves or (flagellum & other_heads).any() or not (parts[flagellum] == TAIL).any():
        return False
    contours, tree = cv2.findContours((flagellum | head).view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    holes = [contour for contour, links in zip(contours, tree[0], strict=True) if links[3] >= 0]
    return any(cv2.contourArea(hole) > _SMALLEST_LOOP * unit**2 for hole in holes)
