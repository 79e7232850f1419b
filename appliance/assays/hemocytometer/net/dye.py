"""Decides whether a field shows an exclusion dye. Without one, no cell is called live or dead."""

import numpy as np

from appliance.assays.hemocytometer.net.maps import Spots
from appliance.assays.hemocytometer.net.view import View

_BLUE_MEDIUM = 1.12  # blue over both other channels; trypan blue gives 1.15 and more
_SURELY_DEAD = 0.85
_STAIN = 0.15  # natural log between the channel that a stained cell passes best and the one it passes worst
_FEWEST_STAINED = 0.02  # share of the cells; a speck or two among hundreds is dirt


def shows_dye(view: View, cells: Spots) -> bool:
    """True where the medium is blue, or where dead cells are seen and, in a colour picture, are coloured."""
    colour = view.background_colour
    if len(colour) == 3 and colour[2] > _BLUE_MEDIUM * max(colour[0], colour[1], 20):
        return True
    dead = cells[cells.dead > _SURELY_DEAD]
    if len(dead) and len(colour) == 3 and np.ptp(view.flat[::4, ::4], axis=2).any():
        columns, rows = np.minimum(dead.centres * view.zoom, np.array(view.flat.shape[1::-1]) - 1).astype(int).T
        passed = np.log(view.flat[rows, columns] + 4.0)
        dead = dead[np.ptp(passed, axis=1) > _STAIN]
    return len(dead) > _FEWEST_STAINED * len(cells)
