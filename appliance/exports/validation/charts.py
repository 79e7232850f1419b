"""The report's two charts, as places on the paper."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from appliance.exports import wording
from appliance.exports.validation.agreement import Agreement
from appliance.exports.validation.linearity import Linearity

LEFT, RIGHT, TOP, BOTTOM = 44, 312, 8, 168
_STEPS = 5


@dataclass(frozen=True)
class Axis:
    """From a round value at the place `start` to one at `end`."""

    title: str
    ticks: list[float]
    start: float
    end: float

    @classmethod
    def over(cls, title: str, values: Sequence[float], start: float, end: float, least_step: float = 0) -> "Axis":
        low, high = min(0, *values), max(0, *values)
        wanted = max((high - low) / _STEPS, least_step) or 1
        power = 10.0 ** math.floor(math.log10(wanted))
        step = next(each * power for each in (1, 2, 5, 10) if each * power >= wanted)
        first = math.floor(low / step)
        return cls(title, [step * n for n in range(first, max(math.ceil(high / step), first + 1) + 1)], start, end)

    def at(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + share * (self.end - self.start), 1)

    @property
    def power(self) -> float:
        """What the ticks are written as multiples of."""
        most = max(map(abs, self.ticks))
        return 1 if 0.01 <= most < 1e4 else 10.0 ** math.floor(math.log10(most))

    @property
    def caption(self) -> str:
        return self.title if self.power == 1 else f"{self.title} ({wording.FORMATS['scientific'](self.power)[5:]})"


@dataclass(frozen=True)
class Chart:
    """`bands` run across, from one value to another. `lines` are a style and the values at the two ends of `x`."""

    x: Axis
    y: Axis
    points: list[tuple[float, float]]
    bands: list[tuple[float, float]]
    lines: list[tuple[str, float, float]]


def difference_chart(agreement: Agreement) -> Chart:
    points = [(each.mean, float(each.difference)) for each in agreement.pairs]
    limits = agreement.in_objects
    drawn = [("solid", limits.bias), ("dashed", limits.lower), ("dashed", limits.upper)] if limits else []
    bands = [(each.low, each.high) for _, each in drawn if each.low is not None and each.high is not None]
    heights = [-1, 1, *(y for _, y in points), *(end for band in bands for end in band)]
    return Chart(
        Axis.over("Mean of the two counts", [x for x, _ in points], LEFT, RIGHT, least_step=1),
        Axis.over("Machine less reviewed", heights, BOTTOM, TOP, least_step=1),
        points,
        bands,
        [(style, each.value, each.value) for style, each in drawn],
    )


def series_chart(series: Linearity, title: str) -> Chart:
    assert series.line is not None
    points = [(x, each.value or 0.0) for x, each in zip(series.relative, series.readings, strict=True)]
    across, top = Axis.over("Relative concentration", series.relative, LEFT, RIGHT), series.levels[0]
    intercept, end = series.line.intercept.value, across.ticks[-1]
    lines = [
        ("dashed", 0.0, top.expected / top.relative * end),
        ("solid", intercept, intercept + series.line.slope.value * end),
    ]
    heights = [*(y for _, y in points), *(line[2] for line in lines)]
    return Chart(across, Axis.over(title, heights, BOTTOM, TOP), points, [], lines)
