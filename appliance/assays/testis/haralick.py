"""Haralick's 13 statistics of co-occurrence, for many matrices at once."""

import numpy as np

from appliance.imaging.frame import Array

LEVELS = 8
STATISTICS = (
    *("energy", "contrast", "correlation", "variance", "homogeneity", "sum_average", "sum_variance", "sum_entropy"),
    *("entropy", "difference_variance", "difference_entropy", "information_1", "information_2"),
)
_LEVEL = np.arange(LEVELS)
_SUMS = np.eye(2 * LEVELS - 1)[(_LEVEL + _LEVEL[:, None]).ravel()]
_DIFFERENCES = np.eye(LEVELS)[np.abs(_LEVEL - _LEVEL[:, None]).ravel()]


def co_occurrences(levels: Array, ids: Array) -> Array:
    """(objects, LEVELS, LEVELS) counts of neighbours, across and down, within each object that `ids` numbers from 1."""
    codes = []
    for own, level in ((ids, levels), (ids.T, levels.T)):
        together = (own[1:] == own[:-1]) & (own[1:] > 0)
        codes.append(((own[1:][together] - 1) * LEVELS + level[1:][together]) * LEVELS + level[:-1][together])
    counts = np.bincount(np.concatenate(codes), minlength=ids.max() * LEVELS**2).reshape(-1, LEVELS, LEVELS)
    both_ways: Array = counts + counts.transpose(0, 2, 1)
    return both_ways


def haralick(counts: Array) -> Array:
    """(n, 13), in the order of `STATISTICS`, of n symmetric matrices."""
    pairs = counts / np.maximum(counts.sum(axis=(1, 2), keepdims=True), 1)
    flat, singles = pairs.reshape(-1, LEVELS**2), pairs.sum(axis=2)
    sums, differences = flat @ _SUMS, flat @ _DIFFERENCES
    (mean, variance), entropy, alone = _moments(singles), _entropy(flat), _entropy(singles)
    shared = np.maximum(2 * alone - entropy, 0)
    columns = [
        (flat**2).sum(axis=1),
        differences @ _LEVEL**2,
        (pairs @ _LEVEL @ _LEVEL - mean**2) / np.maximum(variance, 1e-6),
        variance,
        differences @ (1 / (1 + _LEVEL**2)),
        *_moments(sums),
        _entropy(sums),
        entropy,
        _moments(differences)[1],
        _entropy(differences),
        -shared / np.maximum(alone, 1e-6),
        np.sqrt(1 - 4.0**-shared),
    ]
    return np.stack(columns, axis=1)


def _moments(shares: Array) -> tuple[Array, Array]:
    values = np.arange(shares.shape[1])
    mean = shares @ values
    return mean, shares @ values**2 - mean**2


def _entropy(shares: Array) -> Array:
    bits: Array = (shares * np.log2(1 / np.maximum(shares, 1e-12))).sum(axis=1)
    return bits
