"""The separate pieces of tissue on a whole slide, and the counts in each."""

from collections import Counter
from collections.abc import Sequence
from math import dist
from typing import Any

import cv2
import numpy as np

from appliance.assays.findings import SECTION, FoundObject
from appliance.imaging.frame import Array
from appliance.imaging.thumbnail import shrink

GAP_UM = 150  # of bare glass parts two sections
_GRID_UM = 25
_STAINED = 0.88  # of the glass's brightness


def sections_of(overview: Array, ids: Array, um_per_px: float) -> dict[int, int]:
    """Each id's section. Those that hold an object are numbered as one reads: in rows, from the left."""
    step = max(1, round(_GRID_UM / um_per_px))
    rows, columns = np.nonzero(ids[::2, ::2] if step > 1 else ids)
    rows, columns = (each * min(step, 2) for each in (rows, columns))
    owners, cells = ids[rows, columns], (rows // step, columns // step)
    darkest = shrink(overview, ids[::step, ::step].shape[::-1]).min(axis=2)
    tissue = (darkest < _STAINED * np.percentile(darkest, 98)).astype(np.uint8)
    tissue[cells] = 1
    reach = max(1, round(GAP_UM / (step * um_per_px)))
    _, pieces, boxes, _ = cv2.connectedComponentsWithStats(cv2.dilate(tissue, np.ones((reach, reach), np.uint8)))
    present, first = np.unique(owners, return_index=True)
    piece_of = dict(zip(present.tolist(), pieces[cells][first].tolist(), strict=True))
    order = _as_read({piece: boxes[piece, :4].tolist() for piece in piece_of.values()})
    return {owner: order.index(piece) + 1 for owner, piece in piece_of.items()}


def _as_read(boxes: dict[int, list[int]]) -> list[int]:
    """A piece whose middle lies above the foot of a row's first is in that row."""
    places, foot = {}, -1
    for piece, (x, y, _, height) in sorted(boxes.items(), key=lambda each: each[1][1]):
        if y + height / 2 > foot:
            foot = y + height
        places[piece] = foot, x
    return sorted(places, key=places.__getitem__)


def by_section(objects: Sequence[FoundObject]) -> dict[int, list[FoundObject]]:
    """An object that a person added is in the section of the nearest that the machine found."""
    placed = [each for each in objects if each.measures.get(SECTION)]
    sections: dict[int, list[FoundObject]] = {}
    for found in objects:
        near = found
        if not found.measures.get(SECTION):
            near = min(placed, key=lambda each: dist(each.centre, found.centre), default=found)
        sections.setdefault(int(near.measures.get(SECTION) or 1), []).append(found)
    return dict(sorted(sections.items()))


def section_counts(objects: Sequence[FoundObject]) -> list[dict[str, Any]]:
    """The counted objects of each section, in all and by label."""
    counts = {
        section: Counter(each.label for each in members if each.counted)
        for section, members in by_section(objects).items()
    }
    return [{"section": key, "count": each.total(), "labels": dict(each)} for key, each in counts.items()]
