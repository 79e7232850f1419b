"""Which of several unnamed channels looks most like a nuclear stain."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from appliance.imaging.frame import Array
from appliance.vision.raw_levels import averaged, has_structure

_SIDE = 512
_SMALLEST = 20  # pixels: smaller spots are foci or noise
_CONVEX = 0.85
_RIVAL = 0.7  # of the best likeness
_INSIDE, _A_PART = 0.7, 0.2  # nucleoli and foci lie within the nuclei, and cover little of them
_AS_MANY = 0.85


@dataclass(frozen=True)
class _Blobs:
    """`likeness` is 1 where all that is lit is convex blobs, and the picture has just two levels."""

    lit: Array
    count: int
    likeness: float

    def is_part_of(self, other: "_Blobs") -> bool:
        area = self.lit.sum()
        return bool((self.lit & other.lit).sum() > _INSIDE * area and area < _A_PART * other.lit.sum())


def most_like_nuclei(planes: dict[str, Array]) -> str:
    """A marker lights only some nuclei, and whole cells are larger than theirs."""
    seen = {key: _blobs(plane) for key, plane in planes.items() if has_structure(plane)}
    if not seen:
        return next(iter(planes))
    best = max(each.likeness for each in seen.values())
    rivals = {key: each for key, each in seen.items() if each.likeness >= _RIVAL * best}
    wholes = {key: each for key, each in rivals.items() if not any(map(each.is_part_of, rivals.values()))}
    most = max(each.count for each in wholes.values())
    full = [key for key, each in wholes.items() if each.count >= _AS_MANY * most]
    least = min(wholes[key].lit.sum() for key in full)
    return next(key for key in full if _AS_MANY * wholes[key].lit.sum() <= least)


def _blobs(plane: Array) -> _Blobs:
    small = cv2.GaussianBlur(averaged(plane, max(1, math.isqrt(plane.size) // _SIDE)), (0, 0), 1)
    low, high = np.quantile(small, [0.05, 0.999]).tolist()
    levels = np.clip((small - low) * (255 / (high - low or 1)), 0, 255).astype(np.uint8)
    _, mask = cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)
    lit = mask.view(bool)
    if not 0 < (share := float(lit.mean())) < 1:
        return _Blobs(lit, 0, 0)
    two_levelled = share * (1 - share) * float(levels[lit].mean() - levels[~lit].mean()) ** 2 / float(levels.var())
    _, ids, stats, _ = cv2.connectedComponentsWithStats(mask)
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    areas = (int(stats[ids[each[0, 0, 1], each[0, 0, 0]], cv2.CC_STAT_AREA]) for each in outlines)
    convex = [
        area
        for area, outline in zip(areas, outlines, strict=True)
        if area >= max(_SMALLEST, _CONVEX * cv2.contourArea(cv2.convexHull(outline)))
    ]
    return _Blobs(lit, len(convex), two_levelled * sum(convex) / int(lit.sum()))
