"""Pairs from a sweep along sorted values, without a loop in Python."""

import numpy as np

from appliance.imaging.frame import Array


def spelt_out(firsts: Array, counts: Array) -> tuple[Array, Array]:
    """Every pair (n, m) in which m is one of the `counts[n]` numbers from `firsts[n]` on."""
    owners = np.arange(len(counts)).repeat(counts)
    return owners, np.arange(len(owners)) + (firsts + counts - counts.cumsum())[owners]
