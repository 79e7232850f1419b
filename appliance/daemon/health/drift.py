"""Each measure's daily medians, and whether the last few days have left what is normal."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median
from typing import Literal

from appliance.store.sql import Row

NORMAL_DAYS, FEWEST_NORMAL_DAYS, RECENT_DAYS = 7, 4, 3
SCATTERS = 3.5
_SIGMA_PER_STEP = 1.05  # of the median difference between two normal values

State = Literal["not measured", "learning", "steady", "drifting"]


@dataclass(frozen=True)
class Measure:
    """A change matters from the larger of `least_share` of the normal value and `least_change`."""

    key: str
    title: str
    unit: str
    least_share: float
    least_change: float
    if_higher: str | None
    if_lower: str | None


_RECALIBRATE = "Check the camera's adapter and zoom, then measure the objective again."
MEASURES = (
    Measure(
        "blur", "Focus: blur", "px", 0.25, 0.3, "Clean the objective, and check the focus and the camera's mount.", None
    ),
    Measure(
        "brightness",
        "Illumination: brightness",
        "share",
        0.12,
        0,
        "Check the lamp's setting and the camera's exposure.",
        "Check the lamp, which may be ageing, the condenser and the camera's exposure.",
    ),
    Measure("evenness", "Illumination: evenness", "share", 0, 0.08, None, "Centre the lamp and the condenser."),
    Measure("dust", "Dust", "specks", 0.25, 1.5, "Clean the camera's window and its adapter.", None),
    Measure("pixel_size", "Measured pixel size", "µm", 0.01, 0, _RECALIBRATE, _RECALIBRATE),
)


@dataclass(frozen=True)
class Day:
    day: str
    value: float
    fields: int


@dataclass(frozen=True)
class Trend:
    """`low` and `high` bound what counts as steady. One is null where a change that way does no harm."""

    key: str
    title: str
    unit: str
    state: State
    days: list[Day]
    normal: float | None = None
    recent: float | None = None
    low: float | None = None
    high: float | None = None
    advice: str | None = None


def trends(readings: Sequence[Row], normal_from: str | None) -> list[Trend]:
    """`readings` are in the order of their days."""
    by_day = [(day, list(group)) for day, group in groupby(readings, lambda each: each["day"])]
    found = []
    for measure in MEASURES:
        known = ((day, [each[measure.key] for each in group if each[measure.key] is not None]) for day, group in by_day)
        found.append(judge(measure, [Day(day, median(each), len(each)) for day, each in known if each], normal_from))
    return found


def judge(measure: Measure, days: list[Day], normal_from: str | None = None) -> Trend:
    named = measure.key, measure.title, measure.unit
    values = [each.value for each in days if each.day >= (normal_from or "")]
    if len(values) < FEWEST_NORMAL_DAYS + RECENT_DAYS:
        return Trend(*named, "learning" if days else "not measured", days)
    normal, last = median(values[:-RECENT_DAYS][:NORMAL_DAYS]), values[-RECENT_DAYS:]
    # From one day to the next, so that neither a slow drift nor a step passes for scatter.
    scatter = _SIGMA_PER_STEP * median(abs(later - earlier) for earlier, later in pairwise(values))
    allowed = max(measure.least_share * normal, measure.least_change, SCATTERS * scatter)
    low, high = normal - allowed if measure.if_lower else None, normal + allowed if measure.if_higher else None
    recent, advice = median(last), None
    if high is not None and recent > high and min(last) > normal + allowed / 2:
        advice = measure.if_higher
    if low is not None and recent < low and max(last) < normal - allowed / 2:
        advice = measure.if_lower
    return Trend(*named, "drifting" if advice else "steady", days, normal, recent, low, high, advice)
