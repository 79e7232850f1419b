"""Lays each chamber's ruling over the lines that were found, at every scale that their gaps suggest."""

import math
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from appliance.assays.hemocytometer.ruling.patterns import REACH, UNIT_UM, Pattern, all_patterns
from appliance.assays.hemocytometer.ruling.scene import Family, Grid
from appliance.chambers import Chamber, Ruling
from appliance.imaging.frame import Array

GAPS_UM = (50, 100, 200, 250)  # the pitches of one chamber or another
MANY_LINES = 16
SAME_GAP = 0.05
FINEST_UNIT = 1.5  # grains; any line at all fits a finer lattice
SURELY_RESOLVED = 4.0  # line widths between the 50 µm lines; closer ones may have merged into a haze
# Scores are rough log odds.
FOUND = 4.0
MISSING = -2.5
MISSING_IN_HAZE = -0.5
MISSING_AMONG_BOLD = -5.0
BOLD_CONTRAST = 15  # grey levels; scratches and smears are fainter, and no line this strong is overlooked
TRIPLE = 6.0
HEAVY = 1.2  # a line that may be a triple too fine to resolve
PLAIN = -0.8  # a plain line where the chamber has a triple
HEAVY_WEIGHT = 1.75  # times that of a plain line


class Mark(NamedTuple):
    """A line as the matching sees it. `even` is its position with the lens's stretch taken out."""

    position: float
    even: float
    spacing: float
    weight: float
    reward: float
    triple_evidence: float


class Placed(NamedTuple):
    """A stroke on the lattice of 25 µm: `step` units from the anchor."""

    step: int
    position: float
    even: float
    mark: Mark


@dataclass(frozen=True)
class AxisFit:
    """The found lines that are lines of `ruling`: where they lie in the chamber and in the grid."""

    ruling: Ruling
    places_um: list[int]
    strokes: list[Placed]
    unexplained: float  # found lines that the ruling lacks; faint ones count for less
    missing: int  # lines of the ruling that should have shown


@dataclass(frozen=True)
class Comb:
    """One family's lines on the lattice at one scale, with the score of every row of the pattern table."""

    marks: list[Mark]
    strokes: list[Placed]
    unit: float  # pixels
    seen: tuple[float, float]
    steps_seen: tuple[int, int]
    scores: Array

    def fit(self, pattern: Pattern) -> AxisFit:
        if not self.strokes:
            return AxisFit(pattern.ruling, [], [], 0, 0)
        ruling = pattern.ruling
        anchor_um = ruling.lines[int(self.scores[pattern.rows].argmax())]
        strokes = [each for each in self.strokes if anchor_um + each.step * UNIT_UM in ruling.lines]
        first, last = (anchor_um + step * UNIT_UM for step in self.steps_seen)
        places = [anchor_um + each.step * UNIT_UM for each in strokes]
        missing = sum(first <= line <= last for line in set(ruling.lines).difference(places))
        # A stray stroke at the very edge is part of a triple that the picture cuts.
        low, high = self.seen[0] + self.unit / 2, self.seen[1] - self.unit / 2
        strays = set(self.marks).difference(each.mark for each in strokes)
        unexplained = sum(min(1, 2 * mark.reward / FOUND) for mark in strays if low < mark.position < high)
        tight = [um for um, each in zip(places, strokes, strict=True) if _is_tight(each.mark, self.unit)]
        unexplained += len(set(tight).difference(ruling.triples))
        return AxisFit(ruling, places, strokes, unexplained, missing)


@dataclass(frozen=True)
class Reading:
    """One way to read the lines. `score` is how well the pattern alone fits."""

    chamber: Chamber
    um_per_px: float
    score: float
    triple_spacing: float | None  # pixels, of the triples that this reading takes for one line
    combs: tuple[Comb, Comb]
    patterns: tuple[Pattern, Pattern]

    def fits(self) -> tuple[AxisFit, AxisFit]:
        return self.combs[0].fit(self.patterns[0]), self.combs[1].fit(self.patterns[1])


def marks_of(grid: Grid) -> tuple[list[Mark], list[Mark]]:
    weights = sorted(line.weight for line in grid.columns.lines + grid.rows.lines)
    plain = weights[len(weights) // 3] if weights else 1.0

    def marks(family: Family, other: Family) -> list[Mark]:
        # A lens stretches the gaps by the same law by which it bends the lines.
        square, cube = family.bend.bow + (other.bend.fan if len(other.lines) > 1 else 0), family.bend.pincushion
        return [
            Mark(
                at,
                at * (1 - at * (square + at * cube)),
                spacing,
                weight,
                FOUND * min(1.0, 2 * weight / plain),
                TRIPLE if spacing else HEAVY if weight > HEAVY_WEIGHT * plain else PLAIN,
            )
            for at, _, weight, spacing in family.lines
        ]

    return marks(grid.columns, grid.rows), marks(grid.rows, grid.columns)


def is_bold(grid: Grid) -> bool:
    return all(line.weight > BOLD_CONTRAST * line.width for line in grid.columns.lines + grid.rows.lines)


def gaps_of(marks: list[Mark]) -> list[float]:
    return [after.even - before.even for before, after in pairwise(marks)]


def common_gaps(gaps: list[float]) -> list[float]:
    """The distinct sizes among `gaps`, the most frequent first and of those the widest."""
    groups: list[list[float]] = []
    for gap in sorted(gaps):
        if groups and gap < groups[-1][0] * (1 + 2 * SAME_GAP):
            groups[-1].append(gap)
        else:
            groups.append([gap])
    return [median(group) for group in sorted(groups, key=lambda group: (-len(group), -group[0]))]


def readings_of(grid: Grid, marks: tuple[list[Mark], list[Mark]]) -> list[Reading]:
    """For every candidate scale, each chamber's best way of lying."""
    table = all_patterns()
    starts = [pattern.rows.start for pattern in table.patterns]
    readings: list[Reading] = []
    tried: list[float] = []
    width = median(line.width for line in grid.columns.lines + grid.rows.lines)
    if_resolved = MISSING_AMONG_BOLD if is_bold(grid) else MISSING
    # A line this near the edge is passed over, as it may be one stroke of a triple.
    margin = 2.5 * width
    surely_seen = [(family.seen[0] + margin, family.seen[1] - margin) for family in (grid.columns, grid.rows)]
    gaps = common_gaps(gaps_of(marks[0]) + gaps_of(marks[1]))
    for gap in gaps[:3]:
        anchors = _anchor(marks[0], gap), _anchor(marks[1], gap)
        for gap_um in GAPS_UM:
            units = gap_um // UNIT_UM
            if gap / units < FINEST_UNIT * grid.grain or any(abs(gap / units / unit - 1) < 0.03 for unit in tried):
                continue
            tried.append(gap / units)
            if gaps[0] < 1.5 * gap / units and len(marks[0] + marks[1]) < MANY_LINES:
                continue  # 25 µm is the commonest gap in no chamber: this is 50 µm with a line overlooked
            is_resolved = 2 * gap / units > SURELY_RESOLVED * max(width, 2 * grid.grain)
            missing = if_resolved if is_resolved else MISSING_IN_HAZE
            columns, rows = (
                _comb(own, anchor, own_gap / units, seen, grid.grain, missing)
                for own, (anchor, own_gap), seen in zip(marks, anchors, surely_seen, strict=True)
            )
            across, down = (np.maximum.reduceat(comb.scores, starts).tolist() for comb in (columns, rows))
            best: dict[str, tuple[float, Chamber, int, int]] = {}
            for chamber, first, second in table.pairings:
                if (score := across[first] + down[second]) > best.get(chamber.name, (0,))[0]:
                    best[chamber.name] = score, chamber, first, second
            tight = [m.spacing for m in marks[0] + marks[1] if _is_tight(m, gap / units)]
            spacing = median(tight) if tight else None
            readings += [
                Reading(chamber, gap_um / gap, score, spacing, (columns, rows), (table.patterns[i], table.patterns[j]))
                for score, chamber, i, j in best.values()
            ]
    return readings


def _anchor(marks: list[Mark], gap: float) -> tuple[int, float]:
    """The line most surely of the ruling, and this family's own measure of `gap`."""
    alike = {index: own for index, own in enumerate(gaps_of(marks)) if abs(own / gap - 1) < SAME_GAP}
    beside = [index + side for index in alike for side in (0, 1)] or range(len(marks))
    return max(beside, key=lambda index: marks[index].weight, default=0), median(alike.values()) if alike else gap


def _is_wide(triple: Mark, unit: float) -> bool:
    return abs(triple.spacing / unit - 1) < 0.2


def _is_tight(mark: Mark, unit: float) -> bool:
    return mark.spacing > 0 and not _is_wide(mark, unit)


def _comb(marks: list[Mark], anchor: int, unit: float, seen: tuple[float, float], grain: float, missing: float) -> Comb:
    table = all_patterns().table
    if not marks:
        return Comb(marks, [], unit, seen, (0, 0), np.zeros(len(table), np.float32))
    strokes = _walk(marks[anchor::-1], unit, grain)[:0:-1] + _walk(marks[anchor:], unit, grain)
    first = strokes[0].step + math.ceil((seen[0] - strokes[0].position) / unit + 0.3)
    last = strokes[-1].step + math.floor((seen[1] - strokes[-1].position) / unit - 0.3)
    # Farther out, an absence says little: glare, a bubble or a pale surround may hide the ruling.
    if len(strokes) > 1:
        widest = max(after.step - before.step for before, after in pairwise(strokes))
        first, last = max(first, strokes[0].step - widest), min(last, strokes[-1].step + widest)
    evidence = np.zeros((2 * REACH + 1, 2), np.float32)
    evidence[max(REACH + first, 0) : REACH + last + 1, 0] = missing
    companions = []
    for step, position, even, mark in strokes:
        if _is_wide(mark, unit):
            evidence[REACH + step - 1 : REACH + step + 2, 0] = TRIPLE / 2, mark.reward, TRIPLE / 2
            companions += [
                Placed(step + s, position + s * mark.spacing, even + s * mark.spacing, mark) for s in (-1, 1)
            ]
        else:
            evidence[REACH + step] = mark.reward, mark.triple_evidence
    used = slice(max(REACH + min(first, strokes[0].step - 1), 0), REACH + max(last, strokes[-1].step + 1) + 1)
    scores = table[:, used].reshape(len(table), -1) @ evidence[used].ravel()
    return Comb(marks, sorted(strokes + companions), unit, seen, (first, last), scores)


def _walk(marks: list[Mark], unit: float, grain: float) -> list[Placed]:
    """From the first mark on, those a whole number of units from the last one taken, so that drift does not add up."""
    step, last = 0, marks[0].even
    placed = [Placed(0, marks[0].position, last, marks[0])]
    for mark in marks[1:]:
        units = (mark.even - last) / unit
        whole = round(units)
        slack = min(0.1 + 0.7 * grain / unit + 0.015 * abs(whole), 0.35)
        if whole and abs(units - whole) < slack and abs(step + whole) < REACH:
            step, last = step + whole, mark.even
            placed.append(Placed(step, mark.position, last, mark))
    return placed
