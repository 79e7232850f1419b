"""A picture as the network sees it at one zoom."""

from dataclasses import dataclass

import numpy as np

from appliance.assays.hemocytometer.net.maps import ANY_CELL, CELL, Spots, find_spots
from appliance.imaging.field_of_view import lit_field
from appliance.imaging.frame import Array, Frame
from appliance.imaging.thumbnail import shrink
from appliance.vision.flatten import Background
from appliance.vision.medians import weighted_median
from appliance.vision.network import Network

_GLANCE_PIXELS = 130_000  # at this size, cells from a hundredth to a tenth of the field's width show
_MOST_PIXELS = 12e6
_LARGEST_ZOOM = 2.0
_FAINT_SCORE, _HINT_SCORE, _SURE_SCORE, _BEYOND_DOUBT = 0.15, 0.3, 0.8, 0.92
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
        return weighted_median(cells.diameters, weights)

    @property
    def surely_shows_cells(self) -> bool:
        """One cell beyond doubt, a few sure ones, or a crowd."""
        scores = self.spots.scores[self.spots.kinds == CELL]
        sureness = np.maximum(scores - _SURE_SCORE, 0).sum() / (_BEYOND_DOUBT - _SURE_SCORE)
        return bool(sureness >= 1 or np.count_nonzero(scores > 0.5) >= _CROWD)


class Looker:
    """Shows one picture to the network at any zoom."""

    def __init__(self, frame: Frame, network: Network) -> None:
        self._frame, self._network = frame, network
        pixels = frame.width * frame.height
        self.largest_zoom = min(_LARGEST_ZOOM, (_MOST_PIXELS / pixels) ** 0.5)
        self.glance_zoom = min((_GLANCE_PIXELS / pixels) ** 0.5, 0.7)
        glance = self._resized(self.glance_zoom)
        is_large = pixels > _GLANCE_PIXELS * 2
        self._background = Background(glance if is_large else frame.eight_bit, lit_field(frame.eight_bit))
        self._glance = self._background.flatten(glance)

    def look(self, zoom: float) -> View:
        flat = self._glance if zoom == self.glance_zoom else self._background.flatten(self._resized(zoom))
        spots = find_spots(flat, self._network, _FAINT_SCORE)
        in_frame = spots.scaled(self._frame.width / flat.shape[1], self._frame.height / flat.shape[0])
        return View(zoom, flat, self._background.colour, in_frame)

    def peek(self) -> View:
        """The middle of the glance alone. Its spots have the frame's sizes, but not its places."""
        rows, columns = (slice(side // 4, side - side // 4) for side in self._glance.shape[:2])
        flat, zoom = self._glance[rows, columns], self.glance_zoom
        spots = find_spots(flat, self._network, _FAINT_SCORE).scaled(1 / zoom, 1 / zoom)
        return View(zoom, flat, self._background.colour, spots)

    def _resized(self, zoom: float) -> Array:
        size = max(1, round(self._frame.width * zoom)), max(1, round(self._frame.height * zoom))
        return shrink(self._frame.eight_bit, size)
