"""Whether a saved picture counts the cells of another again: it was saved twice, or the stage moved too little."""

import numpy as np

from appliance.live.landmarks import Landmarks, compare
from appliance.live.slide_map import SLIVER, counted_region, overlap_depth
from appliance.pipeline import Result

# Objects in the same pixels of both. Fewer may be dust on the sensor.
FEWEST_UNMOVED = 12
FEWEST_IF_ALL = 4  # counted ones, where the pictures hold nothing else


def repeats(new: Result, old: Result) -> bool:
    """In doubt it does not: a field counted twice narrows the interval, but dropping sparse ones raises the result."""
    counted = sum(each.counted for each in new.objects)
    if not (new.findings and old.findings and counted):
        return False
    here, there = Landmarks.of(new.findings), Landmarks.of(old.findings)
    if (here.size != there.size).any():
        return False
    found = compare(here, there)
    is_all = not (found.new or found.old) and counted >= FEWEST_IF_ALL
    is_same = found.is_unmoved and (is_all or len(here) - len(found.new) >= FEWEST_UNMOVED)
    offset = np.zeros(2) if is_same else found.offset
    if offset is None:
        return False
    return overlap_depth(counted_region(new) + offset, counted_region(old)) > SLIVER * float(here.size.max())
