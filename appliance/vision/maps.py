"""What an outlining network gives: maps at half its input's resolution."""

from collections.abc import Callable
from math import ceil

import cv2
import numpy as np

from appliance.imaging.frame import Array
from appliance.vision.levels import ZERO, Curves
from appliance.vision.network import Network
from appliance.vision.tiling import tiles

# All run from 0 to 1. CORE is an object's inner part, which touches no other's. SIZE is d / (1 + d) for a diameter of
# d working diameters. A network's own maps follow these.
INSIDE, CORE, SIZE = range(3)
COMMON_MAPS = 3

_TILE, _OVERLAP, _STRIDE = 1024, 48, 16
_BLANK = 3  # grey levels
_SMALLEST = 64  # a smaller picture is given a margin, as in training

Prepare = Callable[[Array], Array]  # pixels to the network's (channels, h, w)
Run = Callable[[Array], list[Array]]  # a network, or something that stands in for one


def flipped(network: Run, axes: tuple[int, ...]) -> Run:
    """It is shown the batch flipped along these axes, and its maps are flipped back."""
    return lambda batch: [np.flip(network(np.flip(batch, axes).copy())[0], axes)]


def mirrored(network: Run) -> Run:
    """The mean of four mirrored looks, which is steadier than any one."""

    def mean(batch: Array) -> list[Array]:
        looks = [flipped(network, axes)(batch)[0] for axes in ((), (2,), (3,), (2, 3))]
        return [np.mean([_levels(look) for look in looks], axis=0).round().astype(np.uint8)]

    return mean


def fitted(prepare: Prepare, network: Run) -> Prepare:
    """Curves lead straight to the levels of a network that takes such."""
    step = network.input_step if isinstance(network, Network) else None
    return prepare.in_levels(step) if step and isinstance(prepare, Curves) else prepare


def predict(pixels: Array, prepare: Prepare, network: Run) -> Array:
    """(maps, h/2, w/2) uint8, with 255 for 1, of a picture with even sides."""
    prepare, maps = fitted(prepare, network), None
    for tile in tiles(pixels.shape[0], pixels.shape[1], _TILE, _OVERLAP):
        seen = _within_margins(pixels[tile.rows, tile.columns], prepare, network)
        if maps is None:
            maps = np.empty((len(seen), pixels.shape[0] // 2, pixels.shape[1] // 2), np.uint8)
        own, within = zip(_halved(tile.own_rows, tile.rows), _halved(tile.own_columns, tile.columns), strict=True)
        maps[:, own[0], own[1]] = seen[:, within[0], within[1]]
    assert maps is not None
    return maps


def relative_size(level: Array) -> Array:
    """The diameter, in working diameters, that levels of the SIZE map stand for."""
    size: Array = (level + 0.5) / (255.5 - level)
    return size


def _halved(own: slice, seen: slice) -> tuple[slice, slice]:
    start, stop = own.start // 2, min(own.stop, seen.stop) // 2
    return slice(start, stop), slice(start - seen.start // 2, stop - seen.start // 2)


def _within_margins(pixels: Array, prepare: Prepare, network: Run) -> Array:
    """Blank rows at the top and bottom, or columns at the sides, hold nothing and are not looked at."""
    if pixels.dtype != np.uint8 or min(pixels.shape[:2]) < 4 * _SMALLEST:
        return _chances(prepare(pixels), network)
    grey = pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    rows, columns = (_without_blank_ends(np.ptp(grey, axis) > _BLANK) for axis in (1, 0))
    seen = _chances(prepare(pixels[rows, columns]), network)
    beyond = [
        (kept.start // 2, (side - kept.stop) // 2) for kept, side in zip((rows, columns), grey.shape, strict=True)
    ]
    return np.pad(seen, [(0, 0), *beyond]) if np.any(beyond) else seen


def _without_blank_ends(varies: Array) -> slice:
    first, last = int(varies.argmax()), len(varies) - int(varies[::-1].argmax())
    return slice(max(first // _STRIDE - 1, 0) * _STRIDE, min((last // _STRIDE + 2) * _STRIDE, len(varies)))


def _chances(planes: Array, network: Run) -> Array:
    height, width = planes.shape[1:]
    margin = _STRIDE if min(height, width) < _SMALLEST else 0
    if not (margin or height % _STRIDE or width % _STRIDE):
        return _levels(network(planes[None])[0][0])
    shape = len(planes), *(_STRIDE * ceil(side / _STRIDE) + 2 * margin for side in (height, width))
    padded = np.full_like(planes, ZERO if planes.dtype == np.uint8 else 0, shape=shape)
    padded[:, margin : margin + height, margin : margin + width] = planes
    levels = _levels(network(padded[None])[0][0])
    return levels[:, margin // 2 : (margin + height) // 2, margin // 2 : (margin + width) // 2]


def _levels(chances: Array) -> Array:
    """A network gives chances from 0 to 1, or as uint8 from 0 to 255."""
    if chances.dtype == np.uint8:
        return chances
    return np.asarray(cv2.convertScaleAbs(chances.reshape(-1, chances.shape[-1]), alpha=255)).reshape(chances.shape)
