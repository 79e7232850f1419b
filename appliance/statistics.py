"""Exact 95% intervals for counts and shares, and the exact test of two shares.

SciPy has these quantiles, but importing scipy.special takes a quarter of the time allowed for start-up.
"""

import math
from functools import lru_cache

import numpy as np

from appliance.imaging.frame import Array

TAIL = 0.025
REACH = 12  # standard deviations, beyond which a distribution holds nothing that a float can show


@lru_cache(maxsize=4096)
def poisson_interval(count: int) -> tuple[float, float]:
    """Garwood's interval for the mean behind a count: 0 gives 0 to 3.69, 100 gives 81.4 to 121.6."""
    reach = int(REACH * (math.sqrt(count) + 4))
    outcomes = np.arange(max(0, count - reach), count + reach + 1)
    log_weights = -np.cumsum(np.log(np.maximum(outcomes, 1)))
    start, step = math.log(count + 0.5), 2 / math.sqrt(count + 1)
    low = math.exp(_parameter_with_tail(outcomes, log_weights, outcomes >= count, start - step)) if count else 0.0
    return low, math.exp(_parameter_with_tail(outcomes, log_weights, outcomes <= count, start + step))


@lru_cache(maxsize=4096)
def binomial_interval(successes: int, trials: int) -> tuple[float, float]:
    """Clopper and Pearson's interval for a share: 8 of 200 gives 0.017 to 0.077."""
    return _lowest_share(successes, trials), 1 - _lowest_share(trials - successes, trials)


def two_shares_p(hits: tuple[int, int], trials: tuple[int, int]) -> float:
    """Fisher's exact test, two-sided. The normal approximation would reject 0 against 4 of 200, whose p is 0.12."""
    total = sum(hits)
    fewest = max(0, total - trials[1])
    before = np.arange(fewest, min(total, trials[0]), dtype=np.float64)
    ratios = (trials[0] - before) * (total - before) / ((before + 1) * (trials[1] - total + before + 1))
    logs = np.concatenate([[0], np.cumsum(np.log(ratios))])
    chances = np.exp(logs - logs.max())
    no_likelier = logs <= logs[hits[0] - fewest] + 1e-7  # rounding must not break a tie
    return float(chances[no_likelier].sum() / chances.sum())


def _lowest_share(successes: int, trials: int) -> float:
    if successes == 0:
        return 0.0
    reach = int(REACH * (math.sqrt(successes) + 4))
    outcomes = np.arange(max(0, successes - reach), min(trials, successes + reach) + 1)
    log_weights = np.cumsum(np.log((trials - outcomes + 1) / np.maximum(outcomes, 1)))
    hits, misses = successes + 0.5, trials - successes + 0.5
    start = math.log(hits / misses) - 2 * math.sqrt(1 / hits + 1 / misses)
    return 1 / (1 + math.exp(-_parameter_with_tail(outcomes, log_weights, outcomes >= successes, start)))


def _parameter_with_tail(outcomes: Array, log_weights: Array, tail: Array, parameter: float) -> float:
    """The t at which `tail` holds 2.5% of a distribution proportional to weight * exp(t * outcome).

    Newton's method on the tail's logarithm, which is concave in t, so it converges from any start.
    """
    for _ in range(50):
        logs = log_weights + parameter * outcomes
        chances = np.exp(logs - logs.max())
        total, in_tail = chances.sum(), chances[tail].sum()
        slope = chances[tail] @ outcomes[tail] / in_tail - chances @ outcomes / total
        step = math.log(in_tail / total / TAIL) / float(slope)
        parameter -= step
        if abs(step) < 1e-7:
            break
    return parameter
