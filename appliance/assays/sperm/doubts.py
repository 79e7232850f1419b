"""Which heads are left out, and when a whole field gives no morphology."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from appliance.assays.findings import CUT_BY_THE_EDGE, NOT_THE_MIDDLE_CELL
from appliance.assays.sperm.close_up import CloseUp
from appliance.assays.sperm.debris import is_drop
from appliance.assays.sperm.head import Head
from appliance.imaging.frame import Array
from appliance.vision.outlines import Outlines

_OVERLAPPING = 0.17  # of a head's outline lies on other heads; those that only touch share less
_IN_DEBRIS = 0.5  # of its surroundings are stained; a drop of cytoplasm covers only the back
_DEBRIS_STAIN, _STALK_STAIN = 0.35, 0.05
SHORTEST_HEAD = 14  # pixels, for a shape to be read
_LEAST_WITH_TAILS = 0.25  # of a smear's heads
_FOREIGN_FIELD, _FOREIGN_BY_CHANCE = 0.4, 0.25  # the mean chance, and what one find alone must add to it
_WITH_TAIL = 0.7  # what is left of the chance for a cut-out cell with a tail, which has no field to vouch for it


@dataclass(frozen=True)
class Evidence:
    """`foreign` is the classifier's chance that a find is no sperm head. `has_tail` is None if none was looked for."""

    view: CloseUp
    foreign: float
    has_tail: bool | None

    @property
    def shows_tail(self) -> bool:
        if self.has_tail is not None:
            return self.has_tail
        around = self.view.stain[_ring(self.view)]
        return bool(len(around) and np.quantile(around, 0.97) - np.median(around) > _STALK_STAIN)


def reasons_to_leave_out(
    outlines: Outlines, heads: list[Head], views: dict[int, CloseUp], *, crop: bool
) -> dict[int, str]:
    """By number. None looks at a head's shape, which would drop odd heads and flatter the sample."""
    if crop:
        middle = outlines.middle()
        return {head.number: NOT_THE_MIDDLE_CELL for head in heads if head.number != middle}
    return {head.number: reason for head in heads if (reason := _reason(head, views.get(head.number), heads))}


def doubt_about(finds: Sequence[Evidence], usual_length: float, *, crop: bool) -> str | None:
    if not finds:
        return None
    if usual_length < SHORTEST_HEAD:
        return f"What was found is only {usual_length:.0f} pixels long, too few to class. Use a stronger objective."
    foreign = np.mean([each.foreign * (_WITH_TAIL if crop and each.has_tail else 1) for each in finds])
    lacks_tails = not crop and np.mean([each.shows_tail for each in finds]) < _LEAST_WITH_TAILS
    if lacks_tails or foreign > _FOREIGN_FIELD + _FOREIGN_BY_CHANCE / len(finds):
        return "What was found does not look like stained sperm with tails, so there is no morphology."
    return None


def _reason(head: Head, view: CloseUp | None, heads: list[Head]) -> str | None:
    """A cut head has no view."""
    if view is None:
        return CUT_BY_THE_EDGE
    if is_drop(head, heads):
        return "debris"
    if head.contact > _OVERLAPPING:
        return "overlapping"
    ring = _ring(view)
    debris = ring & (view.stain > _DEBRIS_STAIN) & (view.explained < 0.1)
    return "in debris" if np.count_nonzero(debris) > _IN_DEBRIS * np.count_nonzero(ring) else None


def _ring(view: CloseUp) -> Array:
    """Around the head, clear of its blur."""
    distance = cv2.distanceTransform((view.head < 0.5).view(np.uint8), cv2.DIST_L2, 3)
    ring: Array = (distance > 3) & (distance < 8)
    return ring
