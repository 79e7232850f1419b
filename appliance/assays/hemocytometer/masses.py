"""Masses of debris, or of cells too thick to tell apart. A method fills either with unsure marks."""

import numpy as np

from appliance.imaging.frame import Array
from appliance.vision.clumps import clump_roots

FEWEST_MARKS = 8
UNSURE, LESS_SURE_BY = 0.62, 0.1  # median scores; in a clump of plain cells it is 0.7 or more
HARMLESS_SHARE = 0.05  # of the counted cells


def doubt_about_masses(centres: Array, diameters: Array, scores: Array) -> str | None:
    """The cause and its cure, if there is a doubt. The arrays are of the counted cells."""
    roots = clump_roots(centres, diameters)
    is_massed = np.bincount(roots)[roots] >= FEWEST_MARKS
    bar = UNSURE if is_massed.all() else min(UNSURE, float(np.median(scores[~is_massed])) - LESS_SURE_BY)
    chains = (scores[roots == root] for root in np.unique(roots[is_massed]))
    unsure = sum(len(chain) for chain in chains if np.median(chain) < bar)
    if unsure <= HARMLESS_SHARE * len(scores):
        return None
    return (
        f"{unsure} marks lie on a mass that may be debris or a thick clump, so only the count is given. "
        "Disperse the sample, choose an area beside the mass, or remove its marks."
    )
