"""Label images: each pixel holds its object's id, and the background 0."""

import math

import numpy as np

from appliance.assays.findings import Findings
from appliance.errors import ScopesideError
from appliance.imaging.frame import Array


def id_mask(findings: Findings) -> Array:
    """16-bit. Without a mask of the assay's own, the boxes' ellipses; a shared pixel goes to the nearer one."""
    if any(found.id > np.iinfo(np.uint16).max for found in findings.objects):
        raise ScopesideError(f"{len(findings.objects):,} objects are too many for a 16-bit mask")
    if findings.id_mask is not None:
        return findings.id_mask.astype(np.uint16)
    mask = np.zeros((findings.height, findings.width), np.uint16)
    nearest = np.ones(mask.shape, np.float32)  # squared, in radii: 1 is an ellipse's edge
    for found in findings.objects:
        rows, down = _span(found.y, found.height, findings.height)
        columns, across = _span(found.x, found.width, findings.width)
        distance = down[:, None] ** 2 + across**2
        nearer = distance < nearest[rows, columns]
        mask[rows, columns][nearer] = found.id
        nearest[rows, columns][nearer] = distance[nearer]
    return mask


def _span(start: float, length: float, limit: int) -> tuple[slice, Array]:
    """The pixels that a box covers along one axis, and how many radii each is from its middle."""
    first, last = (min(max(edge, 0), limit) for edge in (math.floor(start), math.floor(start + length) + 1))
    radius = max(length / 2, 1)  # so that the smallest object still holds a pixel
    return slice(first, last), (np.arange(first, last) + 0.5 - start - length / 2) / radius
