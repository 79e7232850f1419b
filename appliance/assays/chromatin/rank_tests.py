"""Friedman's test of several treatments on the same subjects, and the comparison of each pair after it."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np

from appliance.imaging.frame import Array


@dataclass(frozen=True)
class Pair:
    """`first` and `second` are columns. `holm` and `shaffer` are `p` adjusted for all the pairs."""

    first: int
    second: int
    z: float
    p: float
    holm: float
    shaffer: float


@dataclass(frozen=True)
class Friedman:
    chi_squared: float
    p: float
    mean_ranks: list[float]
    pairs: list[Pair]


def friedman(values: Array) -> Friedman | None:
    """`values` is (subjects, treatments). None where no subject differs between treatments."""
    from scipy.special import chdtrc  # slow to import

    subjects, treatments = values.shape
    below, equal = (compare(values[:, None], values[..., None]).sum(axis=2) for compare in (np.less, np.equal))
    ranks = below + (equal + 1) / 2
    deviations = ranks - (treatments + 1) / 2
    if not deviations.any():
        return None
    # In this form, ties are allowed for.
    chi_squared = float((treatments - 1) * (deviations.sum(axis=0) ** 2).sum() / (deviations**2).sum())
    mean_ranks = ranks.mean(axis=0).tolist()
    pairs = list(combinations(range(treatments), 2))
    error = math.sqrt(treatments * (treatments + 1) / (6 * subjects))
    z = [(mean_ranks[second] - mean_ranks[first]) / error for first, second in pairs]
    p = [math.erfc(abs(each) / math.sqrt(2)) for each in z]
    rows = zip(pairs, z, p, holm(p), shaffer(p, treatments), strict=True)
    compared = [Pair(*pair, *rest) for pair, *rest in rows]
    return Friedman(chi_squared, float(chdtrc(treatments - 1, chi_squared)), mean_ranks, compared)


def holm(p: list[float]) -> list[float]:
    return _stepped_down(p, list(range(len(p), 0, -1)))


def shaffer(p: list[float], treatments: int) -> list[float]:
    """Shaffer's static procedure (1986): Holm's, with only as many hypotheses as can be true together."""
    possible = _true_together(treatments)
    return _stepped_down(p, [max(each for each in possible if each <= left) for left in range(len(p), 0, -1)])


@cache
def _true_together(treatments: int) -> frozenset[int]:
    if treatments == 0:
        return frozenset({0})
    groups = range(1, treatments + 1)
    return frozenset(math.comb(equal, 2) + rest for equal in groups for rest in _true_together(treatments - equal))


def _stepped_down(p: list[float], factors: list[int]) -> list[float]:
    order, adjusted = np.argsort(p), np.empty(len(p))
    adjusted[order] = np.minimum(np.maximum.accumulate(np.sort(p) * factors), 1)
    return [float(each) for each in adjusted]
