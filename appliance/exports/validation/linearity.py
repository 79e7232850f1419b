"""Whether results follow a dilution series."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from sqlite_utils import Database

from appliance.assays.declaration import Assay
from appliance.exports.validation.estimates import Line, straight_line
from appliance.exports.validation.readings import Reading, read_samples

FEWEST_LEVELS, ADVISED_LEVELS, ADVISED_AT_A_LEVEL = 3, 5, 2


@dataclass(frozen=True)
class Level:
    """`expected` lies on the line through zero that all levels give together. A blank has no `recovery`."""

    relative: float
    samples: int
    mean: float
    expected: float
    recovery: float | None


@dataclass(frozen=True)
class Linearity:
    """`relative` is in the order of `readings`. Where there is no `line`, `advice` says why."""

    readings: list[Reading]
    relative: list[float]
    line: Line | None
    levels: list[Level]
    advice: list[str]


def linearity(db: Database, assay: Assay[Any], series: dict[int, float]) -> Linearity:
    ids = sorted(series, key=lambda each: (-series[each], each))
    (readings, obstacles), relative = read_samples(db, assay, ids), [series[each] for each in ids]
    if (lacking := FEWEST_LEVELS - len(set(relative))) > 0:
        obstacles.append(f"A line needs {FEWEST_LEVELS} different concentrations. Add {lacking} more.")
    values = [each.value or 0.0 for each in readings]
    if not obstacles and not any(values):
        obstacles.append("Nothing was counted in any sample. Start the series from a denser one.")
    if obstacles:
        return Linearity(readings, relative, None, [], obstacles)
    at_level = defaultdict(list)
    for level, value in zip(relative, values, strict=True):
        at_level[level].append(value)
    factor = sum(values) / sum(relative)
    levels = [
        Level(level, len(found), fmean(found), factor * level, fmean(found) / (factor * level) if level else None)
        for level, found in at_level.items()
    ]
    line, advice = straight_line(relative, values), []
    if line.slope.value <= 0:
        advice.append("The results do not rise with the concentration. A sample diluted four times is 0.25, not 4.")
    if len(levels) < ADVISED_LEVELS:
        advice.append(f"Few levels can hide a bend. Count {ADVISED_LEVELS} or more.")
    if any(each.samples < ADVISED_AT_A_LEVEL for each in levels):
        advice.append("One sample at a level cannot tell a bend from a slip. Count two or more at each.")
    return Linearity(readings, relative, line, levels, advice)
