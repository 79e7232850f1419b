"""Masks in step with the objects: ellipses for those that have no pixels, and none for those that were removed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from appliance.assays.ellipses import draw_ellipses
from appliance.assays.findings import Findings, FoundObject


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
