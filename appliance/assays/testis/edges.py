"""Where the view of the tissue ends: the picture's edge, an eyepiece's field stop, and what a scanner left out."""

import math

import cv2
import numpy as np

from appliance.imaging.field_of_view import lit_field, lit_outline
from appliance.imaging.frame import Array
from appliance.vision.density import white_of
from appliance.vision.outlines import Outlines

_GRAZE = 0.2  # an edge that runs along less of a tubule's diameter takes under 0.2% of its area
_INSIDE_STOP = 0.01, 0.05  # of the field's radius: where it is fully lit, and where cut tubules surely reach
_BLANK = 254
_ALONG_BLANK, _NEAR_BLANK = 0.4, 0.08  # of a tubule's diameter; the network rounds a cut tubule off


def within_stop(pixels: Array) -> tuple[Array, Array | None]:
    """The picture with glass for an eyepiece's black surround, and a mask of a line just inside its field stop."""
    if (field := lit_field(pixels)) is None:
        return pixels, None
    corners = lit_outline(field, pixels.shape[1], pixels.shape[0])
    lit, inner = (np.rint(corners + by * (corners.mean(axis=0) - corners)).astype(np.int32) for by in _INSIDE_STOP)
    stop = cv2.polylines(np.zeros(pixels.shape[:2], np.uint8), [inner], True, (1,)) > 0
    cleared = pixels.copy()
    cleared[cv2.fillConvexPoly(np.zeros(stop.shape, np.uint8), lit, (1,)) == 0] = white_of(pixels)
    return cleared, stop


def cut_tubules(tubules: Outlines, pixels: Array, stop: Array | None) -> list[bool]:
    ids = tubules.ids
    along = np.concatenate([ids[0], ids[-1], ids[:, 0], ids[:, -1], *([] if stop is None else [ids[stop]])])
    on_edge, cut = np.bincount(along, minlength=len(tubules) + 1), []
    for number, _, mask in tubules.each():
        diameter = 2 * math.sqrt(np.count_nonzero(mask) / math.pi)
        window = tubules.window(number, round(diameter / 2))
        is_at_edge = bool(on_edge[number] > _GRAZE * diameter)
        cut.append(is_at_edge or _meets_unscanned(pixels[window], ids[window] == number, diameter))
    return cut


def _meets_unscanned(pixels: Array, mask: Array, diameter: float) -> bool:
    """Unscanned tiles are pure white. So is overexposed glass, but that meets no tissue in long straight lines."""
    channels = np.atleast_3d(pixels).shape[2]
    blank: Array = cv2.inRange(pixels, (_BLANK,) * channels, (255,) * channels)
    if not blank.any():
        return False
    shortest = round(max(_ALONG_BLANK * diameter, 4 * math.sqrt(diameter)))  # a curve's steps are shorter
    reach = 2 * math.ceil(_NEAR_BLANK * diameter) + 1
    near = cv2.dilate(mask.view(np.uint8), np.ones((reach, reach), np.uint8)) > 0
    line, length = np.ones((1, shortest | 1), np.uint8), 0
    for turns in range(4):
        turned = np.rot90(blank, turns)
        borders = cv2.morphologyEx(np.ascontiguousarray(turned[1:] & ~turned[:-1]), cv2.MORPH_OPEN, line)
        length += int(np.count_nonzero(borders[np.rot90(near, turns)[1:]]))
    return length > (_ALONG_BLANK + 2 * _NEAR_BLANK) * diameter
