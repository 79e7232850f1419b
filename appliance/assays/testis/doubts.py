"""Outlines that may be no tubule: pieces of capsule or interstitium, grazed walls, and other organs."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from appliance.assays.findings import FoundObject

CUT, DOUBTFUL = "cut", "doubtful"  # measures

_SURE, _SURE_AMONG_DOUBTFUL = 0.9, 0.98
_NARROW = 0.5  # of the usual tubule's width
_LEAST_LUMEN = 0.01


def with_doubts(objects: Sequence[FoundObject]) -> list[FoundObject]:
    """A cut tubule is not judged: it counts nowhere, and a true sliver can look like anything."""
    whole = [each for each in objects if not each.measures[CUT]]
    sure = [each for each in whole if each.score >= _SURE]
    least_score = _SURE if _area(sure) > _area(whole) / 2 else _SURE_AMONG_DOUBTFUL
    least_width = _NARROW * median(_number(each, "short_diameter_px") for each in sure) if sure else 0

    def is_doubtful(found: FoundObject) -> bool:
        is_scrap = _number(found, "short_diameter_px") < least_width and _number(found, "lumen_share") < _LEAST_LUMEN
        return not found.measures[CUT] and (found.score < least_score or is_scrap)

    return [replace(each, measures=each.measures | {DOUBTFUL: is_doubtful(each)}) for each in objects]


def _area(objects: Sequence[FoundObject]) -> float:
    return sum(_number(each, "diameter_px") ** 2 for each in objects)


def _number(found: FoundObject, measure: str) -> float:
    return float(found.measures[measure] or 0)
