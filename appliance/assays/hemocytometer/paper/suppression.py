"""The paper's last step: of windows that overlap, only the surest stays."""

import numpy as np

from appliance.imaging.frame import Array

_MOST_OVERLAP = 0.25


def suppress(centres: Array, sides: Array, scores: Array) -> list[int]:
    """The indices of the squares that stay, surest first. Overlap is the intersection over the smaller area."""
    low, high = centres - sides[:, None] / 2, centres + sides[:, None] / 2
    waiting = np.argsort(-scores, kind="stable")
    kept = []
    while len(waiting):
        best, rest = waiting[0], waiting[1:]
        kept.append(int(best))
        shared = np.maximum(np.minimum(high[best], high[rest]) - np.maximum(low[best], low[rest]), 0).prod(axis=1)
        waiting = rest[shared <= _MOST_OVERLAP * np.minimum(sides[best], sides[rest]) ** 2]
    return kept
