"""The statistics of a validation. Intervals are of 95%. SciPy is slow to import, so each function does that."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from appliance.statistics import TAIL

Z = 1.96


@dataclass(frozen=True)
class Estimate:
    """`low` and `high` are None where the values do not scatter, as an interval of no width would claim certainty."""

    value: float
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Limits:
    """Bland and Altman's: the mean difference, and 1.96 standard deviations to either side."""

    n: int
    sd: float
    bias: Estimate
    lower: Estimate
    upper: Estimate


@dataclass(frozen=True)
class Line:
    slope: Estimate
    intercept: Estimate
    r_squared: float | None


@dataclass(frozen=True)
class Scatter:
    """`floor` is the CV that counting alone gives, and `p_value` the chance of this much scatter from that alone."""

    mean: float
    sd: float
    cv: Estimate
    floor: float
    p_value: float


def limits_of_agreement(differences: Sequence[float]) -> Limits:
    """The limits' intervals are exact, from the noncentral t. The usual even ones are too short on the outer side."""
    from scipy.special import nctdtrit, stdtrit

    n, bias, sd = len(differences), float(np.mean(differences)), float(np.std(differences, ddof=1))
    if min(differences) == max(differences):
        return Limits(n, 0.0, Estimate(bias), Estimate(bias), Estimate(bias))
    error = sd / math.sqrt(n)
    reach = float(stdtrit(n - 1, 1 - TAIL)) * error
    inner, outer = (error * nctdtrit(n - 1, Z * math.sqrt(n), [TAIL, 1 - TAIL])).tolist()
    lower, upper = (
        Estimate(bias - Z * sd, bias - outer, bias - inner),
        Estimate(bias + Z * sd, bias + inner, bias + outer),
    )
    return Limits(n, sd, Estimate(bias, bias - reach, bias + reach), lower, upper)


def straight_line(x: Sequence[float], y: Sequence[float]) -> Line:
    """By least squares. Counts scatter more where there are more, so the errors are the robust ones called HC3."""
    from scipy.special import stdtrit

    if min(y) == max(y):
        return Line(Estimate(0.0), Estimate(y[0]), None)
    design = np.column_stack([np.divide(x, max(x)), np.ones(len(x))])
    solver = np.linalg.pinv(design)
    fitted = solver @ np.array(y)
    misses = y - design @ fitted
    r_squared = float(1 - misses.var() / np.var(y))
    leverage = np.minimum((design * solver.T).sum(axis=1), 1 - 1e-12)
    reach = stdtrit(len(x) - 2, 1 - TAIL) * np.sqrt(solver**2 @ (misses / (1 - leverage)) ** 2)
    is_exact = r_squared > 1 - 1e-14
    slope, intercept = (
        Estimate(value) if is_exact else Estimate(value, value - half, value + half)
        for value, half in zip((fitted / (max(x), 1)).tolist(), (reach / (max(x), 1)).tolist(), strict=True)
    )
    return Line(slope, intercept, r_squared)


def scatter_of(values: Sequence[float], counts: Sequence[int]) -> Scatter:
    """Each value is its count over some volume or area. No count is 0."""
    from scipy.special import chdtrc, chdtri

    freedom, mean, sd = len(values) - 1, float(np.mean(values)), float(np.std(values, ddof=1))
    extents = np.divide(counts, values)
    expected = extents * sum(counts) / extents.sum()
    p_value = float(chdtrc(freedom, ((counts - expected) ** 2 / expected).sum()))
    # Replicates of unequal extent scatter unequally, which costs degrees of freedom (Satterthwaite).
    spread = (np.eye(len(values)) - 1 / len(values)) / extents
    effective = np.trace(spread) ** 2 / np.trace(spread @ spread)
    low, high = (sd / mean * np.sqrt(effective / chdtri(effective, [TAIL, 1 - TAIL]))).tolist()
    cv = Estimate(sd / mean, low, high) if min(values) < max(values) else Estimate(0.0)
    return Scatter(mean, sd, cv, math.sqrt(np.mean(1 / expected)), p_value)
