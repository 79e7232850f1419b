"""The paper's last step: of windows that overlap, only the surest stays."""

import numpy as np

from appliance.imaging.frame import Array

_MOST_OVERLAP = 0.25


def suppress(centres: Array, sides: Array, scores: Array) -> list[int]:
    """The indices of the squares that stay, surest first. Overlap is the intersection over the smaller area."""
    low, high = centres - sides[:, None] / 2, centres + sides[:, None] / 2
    # Each is compared only with a strip of its neighbours, so that a large picture costs no more for each cell.
    by_x = np.argsort(centres[:, 0])
    reach = sides.max(initial=0)
    starts, stops = (np.searchsorted(centres[by_x, 0], centres[:, 0] + each) for each in (-reach, reach))
    waiting = np.ones(len(scores), bool)
    kept = []
    for best in np.argsort(-scores, kind="stable").tolist():
        if waiting[best]:
            kept.append(best)
            near = by_x[starts[best] : stops[best]]
            shared = np.maximum(np.minimum(high[best], high[near]) - np.maximum(low[best], low[near]), 0).prod(axis=1)
            waiting[near] &= shared <= _MOST_OVERLAP * np.minimum(sides[best], sides[near]) ** 2
    return kept
