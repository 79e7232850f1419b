"""What an assay declares so that its network can be taught to find a lab's own objects."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil, sqrt
from typing import Generic, TypeVar

import cv2
import numpy as np

from appliance.imaging.frame import Array, Frame
from appliance.imaging.thumbnail import shrink
from appliance.vision.density import density_curves, white_of
from appliance.vision.maps import CORE, SIZE, Prepare, Run, predict
from appliance.vision.outlines import Outlines

SettingsT = TypeVar("SettingsT")

_MOST_ZOOM, _MOST_PIXELS = 3.0, 30e6
_PATCH = 4  # diameters


@dataclass(frozen=True)
class Sight:
    """A picture as a network is shown it.

    Its `pixels` are zoomed, and `levelled` as a whole. `preparer` sees that, and gives what makes input of its parts.
    """

    pixels: Array
    preparer: Callable[[Array], Prepare]
    levelled: Callable[[Array], Array] = np.asarray

    def possible(self, zoom: float) -> float:
        return min(zoom, _MOST_ZOOM, sqrt(_MOST_PIXELS / (self.pixels.shape[0] * self.pixels.shape[1])))

    def zoomed(self, zoom: float) -> Array:
        """With even sides."""
        width, height = (2 * max(1, round(side * self.possible(zoom) / 2)) for side in self.pixels.shape[1::-1])
        return self.levelled(shrink(self.pixels, (width, height)))

    def maps(self, network: Run, zoom: float) -> Array:
        zoomed = self.zoomed(zoom)
        return predict(zoomed, self.preparer(zoomed), network)

    def maps_around(self, outlines: Outlines, network: Run, diameter: float) -> Array:
        """At the zoom that gives the usual one of these objects that diameter."""
        return self.maps(network, diameter / _usual_diameter(outlines))

    def middles(self, outlines: Outlines, network: Run, diameter: float) -> Array:
        """Each object's level in each map, at that zoom. Only patches around them are looked at, side by side."""
        zoomed, side = self.zoomed(diameter / _usual_diameter(outlines)), 16 * ceil(_PATCH * diameter / 16)
        scale = np.array(zoomed.shape[1::-1]) / self.pixels.shape[1::-1]
        mosaic, places = mosaic_of(zoomed, (outlines.boxes[:, :2] + outlines.boxes[:, 2:] / 2) * scale, side)
        maps, (columns, rows) = predict(mosaic, self.preparer(zoomed), network), places.T // 2
        levels: Array = np.mean([maps[:, rows - up, columns - left] for up in (0, 1) for left in (0, 1)], axis=0).T
        return levels


def mosaic_of(pixels: Array, centres: Array, side: int) -> tuple[Array, Array]:
    """Squares round these places, side by side, and where the places are in that. `side` is even."""
    across = ceil(sqrt(len(centres)))
    filled = np.resize(centres - 0.5, (across * ceil(len(centres) / across), 2))
    patches = [cv2.getRectSubPix(pixels, (side, side), at) for at in filled.tolist()]
    mosaic = np.vstack([np.hstack(patches[start : start + across]) for start in range(0, len(patches), across)])
    return mosaic, side * np.column_stack(np.divmod(np.arange(len(centres)), across)[::-1]) + side // 2


def _usual_diameter(outlines: Outlines) -> float:
    diameters = np.array([2 * sqrt(np.count_nonzero(mask) / np.pi) for _, _, mask in outlines.each()])
    whole = diameters[~outlines.at_edge]
    return float(np.median(whole if len(whole) else diameters))


def density_sight(pixels: Array) -> Sight:
    """Of a stained specimen in 8 bits."""
    prepare = density_curves(white_of(pixels))
    return Sight(pixels, lambda _: prepare)


@dataclass(frozen=True)
class Trunk(Generic[SettingsT]):
    """`model` is the shipped network that teaching starts from. It likes objects `working_diameter` pixels across.

    With `outlines` it gives the maps of vision/maps.py. `marks` are three of its maps, before any sigmoid: objects'
    middles at the working diameter, their middles at any size, and the logarithm of their size in working diameters.
    With `may_be_ruled`, a chamber's lines may cross its pictures, which are then in 8 bits.
    """

    model: str
    working_diameter: float
    sight: Callable[[Frame, SettingsT], Sight]
    outlines: bool = True
    marks: tuple[int, int, int] = (CORE, CORE, SIZE)
    may_be_ruled: bool = False
