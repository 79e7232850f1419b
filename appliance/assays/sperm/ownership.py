"""Clears the parts mask of tails that belong to no cell in view."""

from collections.abc import Iterable

import cv2
import numpy as np

from appliance.assays.sperm.head import Head
from appliance.assays.sperm.parts import MIDPIECE, TAIL
from appliance.assays.sperm.points import values_at
from appliance.assays.sperm.tails import STEP, Tail
from appliance.imaging.frame import Array

# In typical head lengths.
_BAND = 0.35  # the width that is kept along a tail's path
_SUREST_MIDPIECE, _LONGEST_MIDPIECE = 0.5, 1.75
_SCRAP = 0.3  # the side of the least loose piece that is kept
_BESIDE = np.array([2, -2, 2j, -2j])


def own_parts(parts: Array, cells: Iterable[tuple[Head, Tail]], unit: float) -> Array:
    """Keeps what lies along the cells' paths, and branches of those, such as loops, that stay in the picture."""
    paths = [np.r_[head.centre, tail.path] for head, tail in cells]
    band = np.zeros_like(parts)
    for length, value in ((None, 1), (_LONGEST_MIDPIECE, 2), (_SUREST_MIDPIECE, 3)):
        stretches = [path[: length and round(length / STEP) + 2] for path in paths]
        lines = [each.view(float).reshape(-1, 2).round().astype(np.int32) for each in stretches]
        cv2.polylines(band, lines, False, (value,), max(1, round(_BAND * unit)))

    at = np.flatnonzero(parts >= MIDPIECE)
    nearness, owned = band.ravel()[at], parts.copy()
    is_midpiece = (nearness == 3) | ((nearness == 2) & (parts.ravel()[at] == MIDPIECE))
    owned.ravel()[at] = np.where(is_midpiece, MIDPIECE, TAIL)
    loose = at[nearness == 0]
    owned.ravel()[loose] = TAIL * _is_branch(loose, band, unit)
    return owned


def _is_branch(loose: Array, band: Array, unit: float) -> Array:
    mask = np.zeros_like(band)
    mask.ravel()[loose] = 1
    count, labels = cv2.connectedComponents(mask)
    pieces, (rows, columns), (height, width) = labels.ravel()[loose], np.divmod(loose, band.shape[1]), band.shape
    joins = values_at(band, (columns + 1j * rows)[:, None] + _BESIDE).any(axis=1)
    leaves = (np.minimum(rows, columns) < 4) | (rows >= height - 4) | (columns >= width - 4)
    area, joined, left = (np.bincount(pieces, weights, count) for weights in (None, joins, leaves))
    is_branch: Array = ((area > (_SCRAP * unit) ** 2) & (joined > 0) & (left == 0))[pieces]
    return is_branch
