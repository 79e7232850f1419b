"""Which round objects touch."""

import numpy as np

from appliance.imaging.frame import Array
from appliance.vision.ranges import spelt_out

# Two discs touch when their centres are within this many mean diameters.
TOUCHING = 1.15
# In a clump objects hide one another and their peaks are low, but there is little else that they could be.
LEAST_SCORE_IN_A_CLUMP = 0.25
_FEWEST_MEMBERS, _FEWEST_SURE = 5, 2


def close_pairs(centres: Array, reach: float) -> tuple[Array, Array]:
    """The index pairs of (n, 2) points at most `reach` apart, each pair once.

    A sweep along x: SciPy's k-d tree would do, but importing it costs a third of the start-up time.
    """
    order = np.argsort(centres[:, 0], kind="stable")
    x, y = centres[order, 0], centres[order, 1]
    following = np.arange(len(x)) + 1
    first, second = spelt_out(following, x.searchsorted(x + reach, "right") - following)
    near = np.square(x[first] - x[second]) + np.square(y[first] - y[second]) <= reach**2
    return order[first[near]], order[second[near]]


def disc_pairs(centres: Array, diameters: Array, apart: float) -> tuple[Array, Array, Array]:
    """Index pairs of nearby discs, and by how much each is closer than `apart` mean diameters: below 0 if it is not."""
    first, second = close_pairs(centres, apart * float(diameters.max()))
    distance = np.hypot(*(centres[first] - centres[second]).T)
    return first, second, apart * (diameters[first] + diameters[second]) / 2 - distance


def clump_sizes(centres: Array, diameters: Array) -> Array:
    """For each disc, how many discs its chain of touching ones holds, itself included."""
    roots = clump_roots(centres, diameters)
    return np.bincount(roots)[roots]


def sure_company(centres: Array, diameters: Array, is_sure: Array) -> tuple[Array, Array]:
    """For each mark, how many others of its chain are sure, and whether that chain is surely a clump."""
    roots = clump_roots(centres, diameters)
    members, sure_members = np.bincount(roots)[roots], np.bincount(roots, is_sure)[roots]
    return sure_members - is_sure, (members >= _FEWEST_MEMBERS) & (sure_members >= _FEWEST_SURE)


def clump_roots(centres: Array, diameters: Array) -> Array:
    """For each disc, the lowest index in its chain of touching ones."""
    if len(centres) == 0:
        return np.zeros(0, int)
    first, second, closer_by = disc_pairs(centres, diameters, TOUCHING)
    touching = closer_by >= 0
    first, second = first[touching], second[touching]
    root = np.arange(len(centres))
    while (root[first] != root[second]).any():
        lowest = np.minimum(root[first], root[second])
        np.minimum.at(root, first, lowest)
        np.minimum.at(root, second, lowest)
        root = root[root]
    return root
