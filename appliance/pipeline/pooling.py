"""Adds a sample's fields up to one result, and compares the chamber's two sides or the two slides."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from appliance.assays.declaration import Assay, AssaySettings, Sampling
from appliance.assays.findings import Summary
from appliance.assays.own_classes import pool_of
from appliance.assays.presentation import TwoSlides
from appliance.assays.summaries import INTERVAL_ENDS
from appliance.pipeline.causes import carried_up, lost_in_pooling, unlikeness, why_review
from appliance.statistics import two_shares_p

Z_95 = 1.96
P_95 = 0.05
Z_UNEVEN = 3.72  # one sample in 10,000 by chance; cells that clump are always a little uneven
FEWEST_EXPECTED = 5  # in a field, for the test to hold
Reason = Literal["unusable", "duplicate", "left out", "no area", "other page", "overlap", "other model"]

_NOT_POOLED: dict[Reason, str] = {
    "no area": "for lack of a trusted area. Each says why.",
    "other page": "because a file's pages mostly show the same cells. Check the page that was pooled.",
    "other model": "for being analysed by another model than the first. Analyse the sample again to pool them.",
    "overlap": "for showing the same cells as an earlier one.",
}
_SLIDES_DISAGREE = (
    "The two slides differ by more than chance allows, so their pooled result is withheld. "
    "Review both, or read two new slides."
)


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
    warnings: tuple[str, ...] = ()
    method: str = ""
    um_per_px: float | None = None
    model: str = ""


@dataclass(frozen=True)
class Sides:
    """`difference` and `allowed` are in counted objects, as if both sides had been counted over equal areas."""

    first: Summary
    second: Summary
    difference: float
    allowed: float
    agree: bool


@dataclass(frozen=True)
class Slides:
    """`p_value` and `agree` are None where a slide has no share to compare."""

    first: Summary
    second: Summary
    p_value: float | None
    agree: bool | None


@dataclass(frozen=True)
class Progress:
    """Towards the assay's goal. `by_slide` is None for an assay that reads one slide."""

    counted: int
    wanted: int
    by_slide: tuple[int, int] | None


@dataclass(frozen=True)
class Pool:
    """`not_pooled` gives the reason by the field's id.

    `sides` is None until both have a known area, and `slides` until both have a pooled field.
    `unlike` says how the fields differ, where a figure is withheld for that.
    """

    summary: Summary = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    pooled: int = 0
    not_pooled: dict[int, Reason] = field(default_factory=dict)
    sides: Sides | None = None
    slides: Slides | None = None
    progress: Progress | None = None
    unlike: str | None = None


def pool_fields(members: Sequence[Member], assay: Assay[Any], settings: AssaySettings) -> Pool:
    """`members` are oldest first, and were all reported under `settings`."""
    not_pooled = _reasons_against(members, assay.sampling)
    used = [each for each in members if each.id not in not_pooled]
    if not used:
        return Pool(not_pooled=not_pooled, progress=_progress([{}, {}], {}, assay, settings))
    summary = pool_of(assay, [each.summary for each in used], settings)
    missing = [key for key in assay.required_settings if getattr(settings, key) is None]
    warnings = [f"Some values wait for the {' and '.join(missing)}."] if missing else []
    sides = slides = unlike = None
    by_side = _by_side(used, assay, settings) if assay.sampling or assay.two_slides else []
    if sampling := assay.sampling:
        if not summary[sampling.extent]:
            warnings.append("No field has a known counted area, so there is no concentration. Each field says why.")
        elif (sides := _compared(by_side, sampling)) and not sides.agree:
            summary |= _withheld(sampling.concentrations, summary)
            warnings.append(
                "The two sides differ by more than chance allows, so there is no concentration. "
                "Mix the sample, fill the chamber and count again."
            )
        elif _are_uneven([each.summary for each in used], sampling):
            warnings.append(
                "The fields differ far more than chance allows, so the interval is too narrow. "
                "Check that all are of this sample, and that it was well mixed."
            )
    else:
        summaries = [each.summary for each in used]
        if lost := lost_in_pooling(summaries, summary, assay.quantities):
            unlike = unlikeness([each.method for each in used], [each.um_per_px for each in used])
            cause = f"{unlike}, so the sample has" if unlike else "Taken together, the fields give"
            warnings.append(f"{cause} no value for: {lost}.")
        warnings += why_review(summaries, summary, assay.quantities)
        warnings += carried_up([each.warnings for each in used])
    if declared := assay.two_slides:
        slides = _slides_compared(by_side, declared)
        if slides and slides.agree is False:
            summary |= _withheld(declared.withheld, summary)
            warnings.insert(0, _SLIDES_DISAGREE)
    for reason, cause in _NOT_POOLED.items():
        if count := list(not_pooled.values()).count(reason):
            warnings.append(f"{count} {'field is' if count == 1 else 'fields are'} not pooled {cause}")
    return Pool(
        summary, warnings, len(used), not_pooled, sides, slides, _progress(by_side, summary, assay, settings), unlike
    )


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
    reasons |= {each.id: "other model" for each in rest if each.model != rest[0].model}
    rest = [each for each in rest if each.id not in reasons]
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


def _compared(by_side: Sequence[Summary], sampling: Sampling) -> Sides | None:
    first, second = by_side
    if not (first and second):
        return None
    counts, extents = ((float(first[key] or 0), float(second[key] or 0)) for key in (sampling.count, sampling.extent))
    difference, allowed = side_difference(counts, extents)
    return Sides(first, second, difference, allowed, difference <= allowed)


def _slides_compared(by_side: Sequence[Summary], declared: TwoSlides) -> Slides | None:
    first, second = by_side
    if not (first and second):
        return None
    if any(each.get(declared.hits) is None or not each.get(declared.trials) for each in (first, second)):
        return Slides(first, second, None, None)
    hits, trials = ((int(first[key] or 0), int(second[key] or 0)) for key in (declared.hits, declared.trials))
    p_value = two_shares_p(hits, trials)
    return Slides(first, second, p_value, p_value >= P_95)


def _by_side(used: Sequence[Member], assay: Assay[Any], settings: AssaySettings) -> list[Summary]:
    """Empty for a side with no field."""
    by_side = [[each.summary for each in used if each.side == side] for side in (1, 2)]
    return [pool_of(assay, summaries, settings) if summaries else {} for summaries in by_side]


def _withheld(keys: Sequence[str], summary: Summary) -> Summary:
    return {key + end: None for key in keys for end in INTERVAL_ENDS if key + end in summary}


def _progress(
    by_side: Sequence[Summary], summary: Summary, assay: Assay[Any], settings: AssaySettings
) -> Progress | None:
    goal = assay.goal
    if goal is None or not (wanted := getattr(settings, goal.setting)):
        return None
    by_slide = None
    if assay.two_slides:
        first, second = (int(each.get(goal.key) or 0) for each in by_side)
        by_slide = first, second
    return Progress(int(summary.get(goal.key) or 0), int(wanted), by_slide)
