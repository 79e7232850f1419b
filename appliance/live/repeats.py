"""Whether a saved picture counts the cells of another again: it was saved twice, or the stage moved too little."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from appliance.imaging.frame import Array
from appliance.live.landmarks import Landmarks, compare
from appliance.live.slide_map import SLIVER, counted_region, overlap_depth
from appliance.pipeline import Result

# Objects in the same pixels of both. Fewer may be dust on the sensor.
FEWEST_UNMOVED = 12
FEWEST_IF_ALL = 4  # counted ones, where the pictures hold nothing else


@dataclass(frozen=True)
class Sighting:
    """All that is needed of an analysed picture."""

    landmarks: Landmarks
    region: Array
    counted: int

    @classmethod
    def of(cls, result: Result) -> Self | None:
        if result.findings is None:
            return None
        return cls(Landmarks.of(result.findings), counted_region(result), sum(each.counted for each in result.objects))


def repeats(new: Sighting | None, old: Sighting | None) -> bool:
    """In doubt it does not: a field counted twice narrows the interval, but dropping sparse ones raises the result."""
    if not (new and old and new.counted):
        return False
    here, there = new.landmarks, old.landmarks
    if (here.size != there.size).any():
        return False
    found = compare(here, there)
    is_all = not (found.new or found.old) and new.counted >= FEWEST_IF_ALL
    is_same = found.is_unmoved and (is_all or len(here) - len(found.new) >= FEWEST_UNMOVED)
    offset = np.zeros(2) if is_same else found.offset
    if offset is None:
        return False
    return overlap_depth(new.region + offset, old.region) > SLIVER * float(here.size.max())
