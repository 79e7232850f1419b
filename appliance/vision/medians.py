"""Medians and quantiles of small samples, in a fraction of the time that NumPy's quantile takes."""

from collections.abc import Sequence

import numpy as np

from appliance.imaging.frame import Array


def quantiles(values: Array, shares: float | Sequence[float]) -> Array:
    """Along the last axis, as NumPy interpolates them. The shares then make the last axis."""
    ordered = np.sort(values, kind="stable" if values.itemsize == 1 else None)
    places = np.multiply(shares, ordered.shape[-1] - 1)
    low, high = (ordered[..., each(places).astype(int)].astype(float) for each in (np.floor, np.ceil))
    between: Array = low + (high - low) * (places % 1)
    return between


def weighted_median(values: Array, weights: Array) -> float:
    """The least value with half of the weight at or below it."""
    order = values.argsort()
    below = weights[order].cumsum(dtype=float)
    return float(values[order[np.searchsorted(below, below[-1] / 2)]])
