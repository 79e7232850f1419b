"""Finds how large the cells are, by asking the network at a few scales, and looks at the one that suits them."""

import numpy as np

from appliance.assays.hemocytometer.net.close_up import diameter_within_clumps
from appliance.assays.hemocytometer.net.maps import ANY_CELL, WORKING_DIAMETER
from appliance.assays.hemocytometer.net.view import Looker, View
from appliance.imaging.frame import Frame
from appliance.vision.network import Network

_CLOSER = 2.5
_CLOSE_ENOUGH = 1.2  # the network is at its best within this factor of its working diameter
_BARELY_RESOLVED, _BLUR_ENLARGES = 8.5, 1.08  # cells this few pixels across are judged too large
_MUCH_MAGNIFIED = 1.9  # times the first glance
_ENOUGH_TO_SIZE = 12


def best_view(frame: Frame, network: Network, likely_zoom: float | None = None) -> View:
    """The view in which typical cells have the network's working diameter. A right `likely_zoom` spares the search."""
    looker = Looker(frame, network)
    if likely_zoom:
        view = looker.look(likely_zoom)
        if view.surely_shows_cells and _is_close(WORKING_DIAMETER / (view.typical_diameter() or np.inf), likely_zoom):
            return view
    view = _search(looker)
    if member_diameter := diameter_within_clumps(frame, network, view):
        closer = looker.look(min(WORKING_DIAMETER / member_diameter, looker.largest_zoom))
        return _refined(looker, closer, member_diameter)
    return view


def _search(looker: Looker) -> View:
    # A crowded field tells its cells' size from a quarter of a glance.
    peek = looker.peek()
    if np.count_nonzero((peek.spots.kinds == ANY_CELL) & (peek.spots.scores > 0.6)) >= _ENOUGH_TO_SIZE:
        view = _refined(looker, peek, is_whole=False)
        if view.surely_shows_cells:
            return view
    view = first = looker.look(looker.glance_zoom)
    closest = min(looker.largest_zoom, 1)
    while view.typical_diameter() is None and view.zoom < 0.6 * closest:
        view = looker.look(min(view.zoom * _CLOSER, closest))
    view = _refined(looker, view)
    # Magnified far enough, the dirt of an empty field looks a little like cells.
    return first if view.zoom > _MUCH_MAGNIFIED * first.zoom and not view.surely_shows_cells else view


def _refined(looker: Looker, view: View, diameter: float | None = None, *, is_whole: bool = True) -> View:
    """Looks again at the zoom that the last look asks for, until the two agree."""
    for _ in range(3):
        if (diameter := view.typical_diameter(diameter)) is None:
            break
        if diameter * view.zoom < _BARELY_RESOLVED:
            diameter /= _BLUR_ENLARGES
        zoom = min(WORKING_DIAMETER / diameter, looker.largest_zoom)
        if is_whole and _is_close(zoom, view.zoom):
            break
        view, is_whole = looker.look(zoom), True
    return view


def _is_close(zoom: float, other: float) -> bool:
    return 1 / _CLOSE_ENOUGH < zoom / other < _CLOSE_ENOUGH
