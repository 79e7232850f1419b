"""Whether a tail is curled up beside its head. The mask often misses a tight coil, so the stain is read too."""

import cv2
import numpy as np

from appliance.assays.sperm.close_up import absorbance
from appliance.assays.sperm.head import Head
from appliance.assays.sperm.points import corner_of, piece_at
from appliance.imaging.frame import Array
from appliance.vision.outlines import Outlines

_NEIGHBOURHOOD = 2.5  # typical head lengths
_SMALLEST_LOOP = 0.05  # of the head's area
_LEVELS = (0.04, 0.08, 0.14, 0.22, 0.32)  # of the light absorbed; each stain has its own between a loop and its hole


def is_coiled(head: Head, heads: Outlines, parts: Array, pixels: Array, unit: float) -> bool:
    """What hangs on the head closes a loop, stays close and touches no other head."""
    window = heads.window(head.number, round(_NEIGHBOURHOOD * unit))
    ids, outlined = heads.ids[window], parts[window] > 0
    absorbed = cv2.blur(absorbance(pixels[window]), (3, 3))
    for level in _LEVELS:
        cell, (rows, columns) = piece_at((absorbed > level) | outlined, head.pixels[0] - corner_of(window))
        stays = rows.start and columns.start and rows.stop < ids.shape[0] and columns.stop < ids.shape[1]
        is_alone = stays and set(np.unique(ids[rows, columns][cell])) <= {0, head.number}
        if is_alone and _largest_hole(cell) > _SMALLEST_LOOP * head.shape.area:
            return True
    return False


def _largest_hole(mask: Array) -> float:
    contours, tree = cv2.findContours(mask.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    holes = (contour for contour, links in zip(contours, tree[0], strict=True) if links[3] >= 0)
    return max(map(cv2.contourArea, holes), default=0)
