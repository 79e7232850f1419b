"""A culture's doubling time: a straight line through the logarithm of its concentration."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import combinations

import numpy as np

SHORTEST_SPAN_H = 1


@dataclass(frozen=True)
class Point:
    """A sample's concentration with its 95% interval."""

    sample_id: int
    counted_at: datetime
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Doubling:
    """Hours with their 95% interval, and the fitted line's values at the first and the last point."""

    hours: float
    hours_low: float
    hours_high: float
    first_value: float
    last_value: float


def doubling_time(points: Sequence[Point]) -> Doubling | str:
    """`points` are oldest first. Gives the cause where no doubling time can be trusted."""
    hours = np.array([(each.counted_at - points[0].counted_at).total_seconds() / 3600 for each in points])
    if len(points) < 2 or hours[-1] < SHORTEST_SPAN_H:
        return "A doubling time needs counts that lie at least an hour apart."
    if any(each.low <= 0 for each in points):
        return "A count of zero has no place on a growth curve. Choose days without it."
    if any(_is_fall(earlier, later) for earlier, later in combinations(points, 2)):
        return "The concentration falls between two counts, as after a split. Choose the days of one passage."
    doublings = np.log2([each.value for each in points])
    offsets = hours - hours.mean()
    weights = offsets / (offsets @ offsets)
    rate = float(weights @ doublings)
    fitted = doublings.mean() + rate * offsets
    # The counts' own intervals are a floor: a few points can lie on a line by luck.
    margin = float(np.linalg.norm(weights * np.log2([each.high / each.low for each in points]) / 2))
    if freedom := len(points) - 2:
        from scipy.special import stdtrit  # slow to import, and seldom needed

        scatter = np.linalg.norm(doublings - fitted) / np.sqrt(freedom)
        margin = max(margin, float(stdtrit(freedom, 0.975) * scatter * np.linalg.norm(weights)))
    if rate <= margin:
        return "These counts show no steady growth beyond their uncertainty. Count more cells, or on more days."
    return Doubling(1 / rate, 1 / (rate + margin), 1 / (rate - margin), float(2 ** fitted[0]), float(2 ** fitted[-1]))


def _is_fall(earlier: Point, later: Point) -> bool:
    """Repeats of one count may differ by pipetting, which is no fall."""
    apart_h = (later.counted_at - earlier.counted_at).total_seconds() / 3600
    return apart_h >= SHORTEST_SPAN_H and later.high < earlier.low
