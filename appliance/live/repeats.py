"""Whether a saved picture counts the cells of another again: it was saved twice, or the stage moved too little."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from appliance.imaging.frame import Array
from appliance.live.landmarks import Landmarks, compare
from appliance.live.likeness import Links, likeness
from appliance.live.slide_map import SLIVER, counted_region, overlap_depth
from appliance.pipeline import Result

# Objects in the same pixels of both. Fewer may be dust on the sensor.
FEWEST_UNMOVED = 12
FEWEST_IF_ALL = 4  # counted ones, where the pictures hold nothing else
PLAIN_VOTES, MOST_MISSES = 8, 4
VOTES_AN_OBJECT = 0.05  # chance gives crowded pictures up to 13, and a seventh in common gives twice this


@dataclass(frozen=True)
class Sighting:
    """All that is needed of an analysed picture."""

    landmarks: Landmarks
    links: Links
    region: Array
    counted: int

    @classmethod
    def of(cls, result: Result) -> Self | None:
        if result.findings is None:
            return None
        landmarks, counted = Landmarks.of(result.findings), sum(each.counted for each in result.objects)
        return cls(landmarks, Links.of(landmarks), counted_region(result), counted)


def repeated(new: Sighting, earlier: Mapping[int, Sighting], *, plainly: bool = False) -> Iterator[int]:
    """The keys of those that it repeats. It tries the likeliest, the newest and then the rest, until a few have failed.

    `plainly` passes over what may only be a thin overlap, which saves most of the time.
    """
    newest = sorted(earlier, reverse=True)
    votes = {key: likeness(new.links, earlier[key].links) for key in newest}
    ranked = sorted(newest, key=lambda key: -votes[key])
    if plainly:
        least = max(min(PLAIN_VOTES, len(new.links.shapes) // 2), VOTES_AN_OBJECT * len(new.landmarks))
        tried, misses = [key for key in ranked if votes[key] >= least], 1
    else:
        tried, misses = list(dict.fromkeys([*ranked[:1], *newest[:1], *ranked])), MOST_MISSES
    for key in tried:
        if repeats(new, earlier[key]):
            yield key
        elif not (misses := misses - 1):
            return


def repeats(new: Sighting, old: Sighting) -> bool:
    """In doubt it does not: a field counted twice narrows the interval, but dropping sparse ones raises the result."""
    if not new.counted:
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
