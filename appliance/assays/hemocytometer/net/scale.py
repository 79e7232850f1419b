"""Finds how large the cells are, by asking the network at a few scales, and looks at the one that suits them."""

from dataclasses import dataclass

import numpy as np

from appliance.assays.hemocytometer.net.maps import ANY_CELL, CELL, WORKING_DIAMETER, Spots, find_spots
from appliance.imaging.field_of_view import lit_field
from appliance.imaging.frame import Array, Frame
from appliance.imaging.thumbnail import shrink
from appliance.vision.flatten import Background
from appliance.vision.network import Network

_GLANCE_PIXELS = 130_000  # at this size, cells from a hundredth to a tenth of the field's width show
_CLOSER = 2.5
_MOST_PIXELS = 12e6
_LARGEST_ZOOM = 2.0
_CLOSE_ENOUGH = 1.2  # the network is at its best within this factor of its working diameter
_BARELY_RESOLVED, _BLUR_ENLARGES = 8.5, 1.08  # cells this few pixels across are judged too large
_FAINT_SCORE, _HINT_SCORE, _SURE_SCORE, _BEYOND_DOUBT = 0.15, 0.3, 0.8, 0.92
_MUCH_MAGNIFIED = 1.9  # times the first glance
_CROWD = 50


@dataclass(frozen=True)
class View:
    """The picture at one scale. `spots`, faint ones included, are in the frame's pixels."""

    zoom: float
    flat: Array
    background_colour: Array
    spots: Spots

    def typical_diameter(self, expected: float | None = None) -> float | None:
        """The median over cells. Sure ones weigh more; those below `expected` less, so specks cannot outvote cells."""
        cells = self.spots[(self.spots.kinds == ANY_CELL) & (self.spots.scores > _HINT_SCORE)]
        if len(cells) == 0:
            return None
        weights = cells.scores**4 * (np.minimum(cells.diameters / expected, 1) ** 2 if expected else 1)
        return float(np.quantile(cells.diameters, 0.5, weights=weights, method="inverted_cdf"))

    @property
    def surely_shows_cells(self) -> bool:
        """One cell beyond doubt, a few sure ones, or a crowd."""
        scores = self.spots.scores[self.spots.kinds == CELL]
        sureness = np.maximum(scores - _SURE_SCORE, 0).sum() / (_BEYOND_DOUBT - _SURE_SCORE)
        return bool(sureness >= 1 or np.count_nonzero(scores > 0.5) >= _CROWD)


def best_view(frame: Frame, network: Network, likely_zoom: float | None = None) -> View:
    """The view in which typical cells have the network's working diameter. A right `likely_zoom` spares the search."""
    pixels = frame.width * frame.height
    largest = min(_LARGEST_ZOOM, (_MOST_PIXELS / pixels) ** 0.5)

    def resized(zoom: float) -> Array:
        return shrink(frame.eight_bit, (max(1, round(frame.width * zoom)), max(1, round(frame.height * zoom))))

    def look(zoom: float, image: Array) -> View:
        flat = background.flatten(image)
        spots = find_spots(flat, network, _FAINT_SCORE)
        in_frame = spots.scaled(frame.width / flat.shape[1], frame.height / flat.shape[0])
        return View(zoom, flat, background.colour, in_frame)

    zoom = min((_GLANCE_PIXELS / pixels) ** 0.5, 0.7)
    glance = resized(zoom)
    background = Background(glance if pixels > _GLANCE_PIXELS * 2 else frame.eight_bit, lit_field(frame.eight_bit))
    if likely_zoom:
        view = look(likely_zoom, resized(likely_zoom))
        if view.surely_shows_cells and _is_close(WORKING_DIAMETER / (view.typical_diameter() or np.inf), likely_zoom):
            return view
    view = first = look(zoom, glance)
    while view.typical_diameter() is None and view.zoom < 0.6 * min(largest, 1):
        zoom = min(view.zoom * _CLOSER, largest, 1)
        view = look(zoom, resized(zoom))

    diameter = None
    for _ in range(3):
        if (diameter := view.typical_diameter(diameter)) is None:
            break
        if diameter * view.zoom < _BARELY_RESOLVED:
            diameter /= _BLUR_ENLARGES
        zoom = min(WORKING_DIAMETER / diameter, largest)
        if _is_close(zoom, view.zoom):
            break
        view = look(zoom, resized(zoom))
    # Magnified far enough, the dirt of an empty field looks a little like cells.
    return first if view.zoom > _MUCH_MAGNIFIED * first.zoom and not view.surely_shows_cells else view


def _is_close(zoom: float, other: float) -> bool:
    return 1 / _CLOSE_ENOUGH < zoom / other < _CLOSE_ENOUGH
