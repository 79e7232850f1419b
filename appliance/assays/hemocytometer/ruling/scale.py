"""Decides which reading of the lines is right, or that the picture does not say.

Taking a 50 µm pitch for 250 µm is a 25-fold error in the concentration, so a reading is accepted only
when it beats every reading at another scale by a clear margin.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import numpy as np

from appliance.assays.hemocytometer.ruling.match import (
    GAPS_UM,
    MANY_LINES,
    PLAIN,
    AxisFit,
    Mark,
    Reading,
    common_gaps,
    gaps_of,
    is_bold,
    marks_of,
    readings_of,
)
from appliance.assays.hemocytometer.ruling.patterns import UNIT_UM
from appliance.assays.hemocytometer.ruling.scene import Grid
from appliance.chambers import Chamber

MARGIN = 3.0  # log odds, as are the next three
NAMED = 3.0
RARITY = {"improved-neubauer": 0.0, "malassez": 2.0, "makler": 2.0}  # the others: 1
IMPLAUSIBLE = 6.0
SAME_SCALE = 0.05  # the scale of a phone photo varies by 3% across the field
ENOUGH_LINES = 4  # fewer fall into some pattern by chance
ENOUGH_FAINT_LINES = 7
SMALL_PITCH = 40  # grains
THINNEST_PITCH = 3  # line widths; closer stripes are texture
SHORTEST_SPAN = 50  # grains between the outermost lines, for a scale good to 2%


@dataclass(frozen=True)
class Match:
    """The ruling, recognised. `chamber` is None where the pattern is too plain to name one."""

    grid: Grid
    chamber: Chamber | None
    um_per_px: float
    columns: AxisFit
    rows: AxisFit


@dataclass(frozen=True)
class Verdict:
    """Without a `match`, `possible` holds the pixel sizes that the lines allow, if they are a ruling at all."""

    match: Match | None = None
    possible: tuple[float, ...] = ()
    pitch_px: float = 0.0
    contradicts_given: bool = False


@dataclass(frozen=True)
class _Sizes:
    """Lengths in pixels that only make sense at some scales."""

    line_width: float
    grain: float
    cell_diameter: float | None

    def doubt(self, um_per_px: float, triple_spacing: float | None = None) -> float:
        # Thin lines alone stay under the margin: nothing stops a maker from ruling finer ones.
        doubt = _excess(1.2, self.line_width * um_per_px, 0.2, 2.5)
        doubt += _excess((self.line_width - 2.5 * self.grain) * um_per_px, 7, 0.3, 2.5)  # blur only ever widens
        if triple_spacing:
            spacing_um = triple_spacing * um_per_px
            doubt += _excess(2, spacing_um, 0.2, 8) + _excess(spacing_um, 11, 0.2, 8)
        if self.cell_diameter:  # from small yeast to large insect cells
            diameter_um = self.cell_diameter * um_per_px
            doubt += _excess(3.5, diameter_um, 0.25, 4) + _excess(diameter_um, 30, 0.25, 4)
        return doubt


def read_scale(grid: Grid, named: Chamber | None, given: float | None, cell_diameter_px: float | None) -> Verdict:
    """`given` is the pixel size in µm from elsewhere: it settles a doubt, but does not overrule the ruling."""
    marks = marks_of(grid)
    gaps = common_gaps(gaps_of(marks[0]) + gaps_of(marks[1]))
    lines = grid.columns.lines + grid.rows.lines
    if not gaps or (len(lines) < ENOUGH_LINES and not is_bold(grid)):
        return Verdict()
    sizes = _Sizes(median(line.width for line in lines), grid.grain, cell_diameter_px)
    readings = readings_of(grid, marks)
    if _is_plain(marks[0] + marks[1], gaps):
        return _read_plain(grid, readings, gaps[0], named, given, sizes)

    def odds(reading: Reading) -> float:
        prior = NAMED if reading.chamber is named else -RARITY.get(reading.chamber.name, 1.0)
        return reading.score + prior - sizes.doubt(reading.um_per_px, reading.triple_spacing)

    ranked = sorted(((odds(reading), reading) for reading in readings), key=lambda pair: -pair[0])
    close = [reading for value, reading in ranked if value > ranked[0][0] - MARGIN]
    best = _first_match(grid, close[:1])
    if best and _is_plain_once_matched(best):
        return _read_plain(grid, readings, gaps[0], named, given, sizes)
    if best is None or not _is_beyond_chance(best, close[0]):
        return Verdict()
    if named and best.chamber and best.chamber is not named and best.chamber.depth_mm == named.depth_mm:
        # Makers vary the details, so the named chamber stands as long as it fits at all.
        as_named = (r for r in readings if r.chamber is named and is_same_scale(r.um_per_px, close[0].um_per_px))
        close = [*as_named, *close]
        best = _first_match(grid, close) or best
    if given is not None and (agreed := _first_match(grid, (r for r in close if is_same_scale(r.um_per_px, given)))):
        return Verdict(agreed)
    possible = _distinct([best.um_per_px, *(reading.um_per_px for reading in close)])
    if len(possible) == 1 and sizes.doubt(best.um_per_px, close[0].triple_spacing) < IMPLAUSIBLE:
        return Verdict(best, contradicts_given=given is not None and not is_same_scale(best.um_per_px, given))
    is_refuted = given is not None and not any(is_same_scale(each, given) for each in possible)
    return Verdict(None, possible, gaps[0], is_refuted and len(lines) >= ENOUGH_LINES)


def is_same_scale(one: float, other: float) -> bool:
    return abs(one / other - 1) <= SAME_SCALE


def _is_beyond_chance(match: Match, reading: Reading) -> bool:
    """A few smears or a few strokes of one triple fit some part of some chamber at some scale."""
    found = len(match.columns.strokes) + len(match.rows.strokes)
    spans = [fit.strokes[-1].even - fit.strokes[0].even for fit in (match.columns, match.rows) if fit.strokes]
    if max(spans) < SHORTEST_SPAN * match.grid.grain:
        return False
    # A corner square and a centre group both are four gaps between triples. Only the 50 µm lines beside
    # the corner square tell them apart, and in so small a picture those would not show.
    is_small = 50 / match.um_per_px < SMALL_PITCH * match.grid.grain
    if is_small and max(spans) * match.um_per_px < 350:
        return False
    fits = match.columns, match.rows
    if is_bold(match.grid):
        # A few lines prove a scale only if all fit: a wide triple at the edge also mimics three lines of 50 µm.
        if found < ENOUGH_FAINT_LINES and sum(fit.unexplained + fit.missing for fit in fits) >= 1:
            return False
        return found >= ENOUGH_LINES + 1 or reading.triple_spacing is not None
    # Far out of focus only a Neubauer's triples show, 200 and 1000 µm apart, and they mimic 50 and 250.
    has_triple = any(each.mark.triple_evidence != PLAIN for fit in fits for each in fit.strokes)
    has_group = any(after - before in (25, 200) for fit in fits for before, after in pairwise(fit.places_um))
    return found >= (ENOUGH_FAINT_LINES if has_triple or has_group else MANY_LINES)


def _is_plain(marks: list[Mark], gaps: list[float]) -> bool:
    """One pitch, or multiples of it where lines were missed, and no triple: every chamber has such parts."""
    if any(mark.spacing for mark in marks):
        return False
    if len(marks) < ENOUGH_LINES:
        return True
    has_heavy = sum(mark.triple_evidence != PLAIN for mark in marks) >= 2
    return not has_heavy and all(min(abs(gap / gaps[0] / times - 1) for times in (1, 2, 3)) < 0.1 for gap in gaps)


def _is_plain_once_matched(match: Match) -> bool:
    """A stray line makes a plain pattern look telling, until the match leaves it out."""
    columns, rows = (list(dict.fromkeys(each.mark for each in fit.strokes)) for fit in (match.columns, match.rows))
    gaps = common_gaps(gaps_of(columns) + gaps_of(rows))
    return bool(gaps) and _is_plain(columns + rows, gaps)


def _read_plain(
    grid: Grid, readings: list[Reading], pitch: float, named: Chamber | None, given: float | None, sizes: _Sizes
) -> Verdict:
    """The pattern says nothing here, so only the sizes of lines and cells can choose among the pitches."""

    def match_at(um_per_px: float, chamber: Chamber | None) -> Match | None:
        at_scale = [r for r in readings if is_same_scale(r.um_per_px, um_per_px) and chamber in (None, r.chamber)]
        at_scale.sort(key=lambda r: (-r.score, r.chamber is not named))
        return _first_match(grid, at_scale, is_named=False)

    lines = grid.columns.lines + grid.rows.lines
    weights = [line.weight for line in lines]
    is_alike = max(weights) < 1.5 * min(weights) or any(line.spacing for line in lines)
    if pitch < THINNEST_PITCH * sizes.line_width or (len(lines) < ENOUGH_FAINT_LINES and not is_alike):
        return Verdict()
    rulings = (named.columns, named.rows) if named else ()
    pitches_um = {after - before for ruling in rulings for before, after in pairwise(ruling.lines)} or set(GAPS_UM)
    scales = [pitch_um / pitch for pitch_um in sorted(pitches_um) if pitch_um in GAPS_UM]
    if given is not None and any(is_same_scale(scale, given) for scale in scales):
        return Verdict(match_at(given, None))
    least = min(map(sizes.doubt, scales))
    possible = tuple(scale for scale in scales if sizes.doubt(scale) < least + MARGIN)
    is_sure = len(lines) >= ENOUGH_FAINT_LINES or (is_bold(grid) and pitch > 4 * THINNEST_PITCH * sizes.line_width)
    if named and is_sure and len(possible) == 1 and least < MARGIN and (match := match_at(possible[0], named)):
        # Three lines may be a wide triple, 25 µm apart and not 50.
        if UNIT_UM in pitches_um and all(len(fit.strokes) <= 3 for fit in (match.columns, match.rows)):
            return Verdict()
        return Verdict(match, contradicts_given=given is not None)
    is_ruling = len(grid.columns.lines) >= 2 and len(grid.rows.lines) >= 2
    return Verdict(None, possible if len(possible) > 1 else tuple(scales), pitch, given is not None and is_ruling)


def _first_match(grid: Grid, readings: Iterable[Reading], is_named: bool = True) -> Match | None:
    for reading in readings:
        columns, rows = reading.fits()
        if _is_faithful(columns, rows) and (um_per_px := _fitted_scale(columns, rows)):
            return Match(grid, reading.chamber if is_named else None, um_per_px, columns, rows)
    return None


def _is_faithful(columns: AxisFit, rows: AxisFit) -> bool:
    """Nearly all that was found is explained, in each family, and most of what should show does."""
    found = len(columns.strokes) + len(rows.strokes)
    return (
        columns.unexplained + rows.unexplained <= 0.4 + 0.13 * found
        and all(fit.unexplained <= 1 + 0.25 * len(fit.strokes) for fit in (columns, rows))
        and columns.missing + rows.missing <= 0.4 * (found - 2)
    )


def _fitted_scale(*fits: AxisFit) -> float | None:
    """Least squares over both families: a mean over the field, where a lens makes the scale vary.

    None where the families disagree, as in a squeezed picture.
    """
    variance = covariance = 0.0
    at_middle = []
    for fit in fits:
        if len(fit.places_um) > 1:
            offsets = np.array(fit.places_um) - sum(fit.places_um) / len(fit.places_um)
            as_found, evened = (offsets @ [(each.position, each.even) for each in fit.strokes]).tolist()
            spread = float(offsets @ offsets)
            variance, covariance = variance + spread, covariance + as_found
            at_middle.append(spread / evened)
    return variance / covariance if at_middle and is_same_scale(at_middle[0], at_middle[-1]) else None


def _distinct(scales: list[float]) -> tuple[float, ...]:
    kept: list[float] = []
    for scale in scales:
        if all(abs(scale / other - 1) > 2 * SAME_SCALE for other in kept):
            kept.append(scale)
    return tuple(sorted(kept))


def _excess(value: float, limit: float, spread: float, most: float) -> float:
    """The log odds against `value` exceeding `limit` by so large a factor."""
    return min((math.log(value / limit) / spread) ** 2 / 2, most) if value > limit > 0 else 0.0
