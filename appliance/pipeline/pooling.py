"""Adds a sample's fields up to one result, and compares the chamber's two sides."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from appliance.assays.declaration import Assay, AssaySettings, Sampling
from appliance.assays.findings import Summary

Z_95 = 1.96
Z_UNEVEN = 3.72  # one sample in 10,000 by chance; cells that clump are always a little uneven
FEWEST_EXPECTED = 5  # in a field, for the test to hold
Reason = Literal["unusable", "duplicate", "left out", "no area", "other page", "overlap"]

_NOT_POOLED: dict[Reason, str] = {
    "no area": "for lack of a trusted area. Each says why.",
    "other page": "because a file's pages mostly show the same cells. Check the page that was pooled.",
    "overlap": "for showing the same cells as an earlier one.",
}


@dataclass(frozen=True)
class Member:
    """A field of a sample. `picture` is the hash of its pixels, and None if it was not analysed.

    Pages share a `file`. `found` is the machine's first count, and `overlaps` names the fields that hold its cells.
    """

    id: int
    picture: str | None
    side: int
    left_out: bool
    summary: Summary
    file: int | None = None
    found: int = 0
    overlaps: frozenset[int] = frozenset()
    pooled_anyway: bool = False


@dataclass(frozen=True)
class Sides:
    """`difference` and `allowed` are in counted objects, as if both sides had been counted over equal areas."""

    first: Summary
    second: Summary
    difference: float
    allowed: float
    agree: bool


@dataclass(frozen=True)
class Pool:
    """`not_pooled` gives the reason by the field's id. `sides` is None until both have a known area."""

    summary: Summary = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    pooled: int = 0
    not_pooled: dict[int, Reason] = field(default_factory=dict)
    sides: Sides | None = None


def pool_fields(members: Sequence[Member], assay: Assay[Any], settings: AssaySettings) -> Pool:
    """`members` are oldest first, and were all reported under `settings`."""
    not_pooled = _reasons_against(members, assay.sampling)
    used = [each for each in members if each.id not in not_pooled]
    if not used:
        return Pool(not_pooled=not_pooled)
    summary = assay.pool([each.summary for each in used], settings)
    missing = [key for key in assay.required_settings if getattr(settings, key) is None]
    warnings = [f"Some values wait for the {' and '.join(missing)}."] if missing else []
    sides = None
    if sampling := assay.sampling:
        if not summary[sampling.extent]:
            warnings.append("No field has a known counted area, so there is no concentration. Each field says why.")
        elif (sides := _compared(used, assay, sampling, settings)) and not sides.agree:
            ends = ("", "_low", "_high")
            summary |= dict.fromkeys(key + end for key in sampling.concentrations for end in ends)
            warnings.append(
                "The two sides differ by more than chance allows, so there is no concentration. "
                "Mix the sample, fill the chamber and count again."
            )
        elif _are_uneven([each.summary for each in used], sampling):
            warnings.append(
                "The fields differ far more than chance allows, so the interval is too narrow. "
                "Check that all are of this sample, and that it was well mixed."
            )
    for reason, cause in _NOT_POOLED.items():
        if count := list(not_pooled.values()).count(reason):
            warnings.append(f"{count} {'field is' if count == 1 else 'fields are'} not pooled {cause}")
    return Pool(summary, warnings, len(used), not_pooled, sides)


def side_difference(counts: tuple[float, float], extents: tuple[float, float]) -> tuple[float, float]:
    """The difference and its 95% limit: |a - b| and 1.96 sqrt(a + b) where the extents are equal.

    Given their sum, the first count is binomial, with the first side's share of the extent as its chance.
    """
    total, share = sum(counts), extents[0] / sum(extents)
    return abs(counts[0] - total * share) / math.sqrt(share * (1 - share)), Z_95 * math.sqrt(total)


def _are_uneven(summaries: Sequence[Summary], sampling: Sampling) -> bool:
    """Pearson's test of the counts against their areas, in Wilson and Hilferty's normal form."""
    counts, extents = ([float(each[key] or 0) for each in summaries] for key in (sampling.count, sampling.extent))
    density, freedom = sum(counts) / sum(extents), len(counts) - 1
    if not freedom or sum(counts) < FEWEST_EXPECTED * len(counts):
        return False
    chi_squared = sum(
        (count - density * extent) ** 2 / max(density * extent, FEWEST_EXPECTED)
        for count, extent in zip(counts, extents, strict=True)
    )
    variance = 2 / (9 * freedom)
    return math.cbrt(chi_squared / freedom) > 1 - variance + Z_UNEVEN * math.sqrt(variance)


def _reasons_against(members: Sequence[Member], sampling: Sampling | None) -> dict[int, Reason]:
    reasons: dict[int, Reason] = {}
    seen = set()
    for each in members:
        if each.picture is None:
            reasons[each.id] = "unusable"
        elif each.picture in seen:  # even of one that is left out, or a bad picture would come back by its copy
            reasons[each.id] = "duplicate"
        elif each.left_out:
            reasons[each.id] = "left out"
        seen.add(each.picture)
    rest = [each for each in members if each.id not in reasons]
    if sampling and any(each.summary[sampling.extent] for each in rest):
        reasons |= {each.id: "no area" for each in rest if not each.summary[sampling.extent]}
    return reasons | _repeats([each for each in rest if each.id not in reasons])


def _repeats(members: Sequence[Member]) -> dict[int, Reason]:
    """Of a file's pages, the one that shows most is taken: the plane in focus, or the channel with all cells."""
    best: dict[int | None, Member] = {}
    for each in members:
        if each.file not in best or each.found > best[each.file].found:
            best[each.file] = each
    reasons: dict[int, Reason] = {}
    pooled: set[int] = set()
    for each in members:
        if not each.pooled_anyway and each.file is not None and best[each.file] is not each:
            reasons[each.id] = "other page"
        elif not each.pooled_anyway and each.overlaps & pooled:
            reasons[each.id] = "overlap"
        else:
            pooled.add(each.id)
    return reasons


def _compared(used: Sequence[Member], assay: Assay[Any], sampling: Sampling, settings: AssaySettings) -> Sides | None:
    by_side = [[each.summary for each in used if each.side == side] for side in (1, 2)]
    if not all(by_side):
        return None
    first, second = (assay.pool(summaries, settings) for summaries in by_side)
    counts, extents = ((float(first[key] or 0), float(second[key] or 0)) for key in (sampling.count, sampling.extent))
    difference, allowed = side_difference(counts, extents)
    return Sides(first, second, difference, allowed, difference <= allowed)
