"""Masks in step with the objects: ellipses for those that have no pixels, and none for those that were removed."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from appliance.assays.findings import Findings, FoundObject
from appliance.imaging.frame import Array


def as_reviewed(machine: Findings, objects: Sequence[FoundObject]) -> Findings:
    """A removed object takes the parts and marks inside it along. An added one gets what is free of its ellipse."""
    reviewed = replace(machine, objects=list(objects))
    found, kept = {each.id for each in machine.objects}, {each.id for each in objects}
    if machine.id_mask is None or found == kept:
        return reviewed
    stays = ~np.isin(machine.id_mask, list(found - kept))
    ids = (machine.id_mask * stays).astype(np.int32, copy=False)
    across, down = machine.mask_scale
    draw_ellipses(ids, [each.scaled(1 / across, 1 / down) for each in objects if each.id not in found])
    parts, levels = (None if mask is None else mask * stays for mask in (machine.parts_mask, machine.levels_mask))
    return replace(reviewed, id_mask=ids, parts_mask=parts, levels_mask=levels)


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
