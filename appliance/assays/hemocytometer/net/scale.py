"""Finds how large the cells are, by asking the network at a few scales, and looks at the one that suits them."""

from dataclasses import dataclass

import numpy as np

from appliance.assays.hemocytometer.net.maps import ANY_CELL, WORKING_DIAMETER, Spots, find_spots
from appliance.imaging.field_of_view import lit_field
from appliance.imaging.frame import Array, Frame
from appliance.vision.flatten import Background, shrink
from appliance.vision.network import Network

_GLANCE_PIXELS = 130_000  # at this size, cells from a hundredth to a tenth of the field's width show
_CLOSER = 2.5
_MOST_PIXELS = 12e6
_LARGEST_ZOOM = 2.0
_CLOSE_ENOUGH = 1.2  # the network is at its best within this factor of its working diameter
_BARELY_RESOLVED, _BLUR_ENLARGES = 8.5, 1.08  # cells this few pixels across are judged too large
_FAINT_SCORE = 0.15
# Summed squared scores. Magnified, any dust looks a little like a cell, so a closer look must show more.
_EVIDENCE, _EVIDENCE_CLOSER = 0.1, 3.0


@dataclass(frozen=True)
class View:
    """The picture at one scale. `spots`, faint ones included, are in the frame's pixels."""

    zoom: float
    flat: Array
    background_colour: Array
    spots: Spots

    @property
    def evidence(self) -> float:
        return float(np.square(self.spots.scores[self.spots.kinds == ANY_CELL]).sum())

    @property
    def typical_diameter(self) -> float | None:
        """The median over cells, the surer ones weighing more."""
        cells = self.spots[self.spots.kinds == ANY_CELL]
        if len(cells) == 0:
            return None
        return float(np.quantile(cells.diameters, 0.5, weights=cells.scores**3, method="inverted_cdf"))


def best_view(frame: Frame, network: Network) -> View:
    """The view in which typical cells have the network's working diameter."""
    pixels = frame.width * frame.height
    largest = min(_LARGEST_ZOOM, (_MOST_PIXELS / pixels) ** 0.5)

    def resized(zoom: float) -> Array:
        return shrink(frame.eight_bit, (max(1, round(frame.width * zoom)), max(1, round(frame.height * zoom))))

    def look(zoom: float, image: Array) -> View:
        flat = background.flatten(image)
        spots = find_spots(flat, network, _FAINT_SCORE)
        return View(
            zoom, flat, background.colour, spots.scaled(frame.width / flat.shape[1], frame.height / flat.shape[0])
        )

    zoom = min((_GLANCE_PIXELS / pixels) ** 0.5, 0.7)
    glance = resized(zoom)
    background = Background(glance if pixels > _GLANCE_PIXELS * 2 else frame.eight_bit, lit_field(frame.eight_bit))
    view = first = look(zoom, glance)
    needed = _EVIDENCE
    while view.evidence < needed:
        if view.zoom > 0.6 * min(largest, 1):
            return first
        zoom, needed = min(view.zoom * _CLOSER, largest, 1), _EVIDENCE_CLOSER
        view = look(zoom, resized(zoom))
    for _ in range(3):
        diameter = view.typical_diameter
        if diameter is None:
            break
        if diameter * view.zoom < _BARELY_RESOLVED:
            diameter /= _BLUR_ENLARGES
        zoom = min(WORKING_DIAMETER / diameter, largest)
        if 1 / _CLOSE_ENOUGH < zoom / view.zoom < _CLOSE_ENOUGH:
            break
        view = look(zoom, resized(zoom))
    return view
