"""Pixels for objects that have only a box."""

import math
from collections.abc import Sequence

import numpy as np

from appliance.assays.findings import FoundObject
from appliance.imaging.frame import Array


def draw_ellipses(mask: Array, objects: Sequence[FoundObject]) -> None:
    """The boxes' ellipses, where `mask` is 0. A pixel that two of them share goes to the nearer one."""
    nearest = (mask == 0).astype(np.float32)  # squared, in radii: 1 is an ellipse's edge
    for found in objects:
        rows, down = _span(found.y, found.height, mask.shape[0])
        columns, across = _span(found.x, found.width, mask.shape[1])
        distance = down[:, None] ** 2 + across**2
        nearer = distance < nearest[rows, columns]
        mask[rows, columns][nearer] = found.id
        nearest[rows, columns][nearer] = distance[nearer]


def _span(start: float, length: float, limit: int) -> tuple[slice, Array]:
    """The pixels that a box covers along one axis, and how many radii each is from its middle."""
    first, last = (min(max(edge, 0), limit) for edge in (math.floor(start), math.floor(start + length) + 1))
    radius = max(length / 2, 1)  # so that the smallest object still holds a pixel
    return slice(first, last), (np.arange(first, last) + 0.5 - start - length / 2) / radius
