"""Fuzzy c-means of grey values, with the usual fuzziness of 2. It clusters histograms, many at once."""

import numpy as np

from appliance.imaging.frame import Array

_MOST_ROUNDS = 200


def memberships(values: Array, centres: Array) -> Array:
    """(..., clusters, values): each value's share in each of `centres` (..., clusters)."""
    nearness = 1 / ((values - centres[..., None]) ** 2 + 1e-9)
    shares: Array = nearness / nearness.sum(axis=-2, keepdims=True)
    return shares


def fuzzy_centres(values: Array, counts: Array, start: Array, tolerance: float = 0.01) -> Array:
    """The centres, in rising order, of each histogram `counts` (..., values), beginning at `start` (..., clusters)."""
    centres = start.astype(np.float64)
    for _ in range(_MOST_ROUNDS):
        weights = memberships(values, centres) ** 2 * counts[..., None, :]
        before, centres = centres, weights @ values / np.maximum(weights.sum(axis=-1), 1e-300)
        if np.abs(centres - before).max(initial=0) < tolerance:
            break
    return np.sort(centres, axis=-1)
