"""From afar a round clump looks like one large cell. A close-up of a few finds tells which they are."""

import cv2
import numpy as np

from appliance.assays.hemocytometer.net.maps import ANY_CELL, CELL, WORKING_DIAMETER, find_spots, without_doubles
from appliance.assays.hemocytometer.net.view import View
from appliance.imaging.frame import Frame
from appliance.vision.flatten import BACKGROUND
from appliance.vision.medians import quantiles
from appliance.vision.network import Network

_CELLS_ACROSS = 2.7  # a clump of one ring round a cell
_SMALLEST_MEMBER_PX = 8
_FINDS, _SIDE = 6, 48
_SURE_SCORE, _FEWEST_MEMBERS = 0.65, 4


def diameter_within_clumps(frame: Frame, network: Network, view: View) -> float | None:
    """The diameter of their members in the frame's pixels, if most of the view's typical finds are clumps."""
    diameter = view.typical_diameter()
    if diameter is None or diameter < _CELLS_ACROSS * _SMALLEST_MEMBER_PX:
        return None
    finds = view.spots[(view.spots.kinds == ANY_CELL) & (view.spots.diameters > 0.75 * diameter)]
    finds = finds[np.argsort(-finds.scores)[:_FINDS]]
    zoom = _CELLS_ACROSS * WORKING_DIAMETER / diameter
    reach = round(_SIDE / zoom)
    patches = []
    for x, y in finds.centres.tolist():
        patch = cv2.getRectSubPix(frame.eight_bit, (reach, reach), (x - 0.5, y - 0.5))
        patch = np.atleast_3d(cv2.resize(patch, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)) + np.ones(3)
        around = quantiles(np.concatenate([patch[0], patch[-1], patch[:, 0], patch[:, -1]]).T, 0.5)
        patches.append((BACKGROUND * patch / around).clip(0, 255).astype(np.uint8))
    spots = find_spots(np.hstack(patches), network, _SURE_SCORE)
    cells = without_doubles(spots[spots.kinds == CELL])
    which, across = np.divmod(cells.centres[:, 0], _SIDE)
    inside = np.hypot(across - _SIDE / 2, cells.centres[:, 1] - _SIDE / 2) < _CELLS_ACROSS * WORKING_DIAMETER / 2
    if np.median(np.bincount(which[inside].astype(int), minlength=len(finds))) < _FEWEST_MEMBERS:
        return None
    return float(np.median(cells.diameters[inside])) / zoom
