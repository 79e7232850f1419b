"""Between masks and points. A point is complex, x + iy, so that turning it is a product; pixel 0 is at 0."""

import cv2
import numpy as np

from appliance.imaging.frame import Array
from appliance.vision.outlines import Window


def corner_of(window: Window) -> complex:
    return complex(window[1].start, window[0].start)


def window_around(point: complex, reach: int) -> Window:
    x, y = round(point.real), round(point.imag)
    return slice(max(0, y - reach), y + reach + 1), slice(max(0, x - reach), x + reach + 1)


def points_of(mask: Array, corner: complex = 0) -> Array:
    rows, columns = np.divmod(np.flatnonzero(mask), mask.shape[1])
    points: Array = columns + 1j * rows + corner
    return points


def middle_of(points: Array) -> complex:
    return complex(points.sum()) / len(points)


def values_at(plane: Array, points: Array) -> Array:
    """Beyond the picture, its edge repeats."""
    places = np.rint(points.imag).astype(np.intp), np.rint(points.real).astype(np.intp)
    values: Array = plane.ravel()[np.ravel_multi_index(places, plane.shape, mode="clip")]
    return values


def piece_at(mask: Array, seed: complex) -> tuple[Array, Window]:
    """The connected piece that holds `seed`, cut to its box, and that box. Spoils `mask`."""
    filled = mask.view(np.uint8)
    x, y, width, height = cv2.floodFill(filled, None, (int(seed.real), int(seed.imag)), (2,), flags=8)[3]
    box = slice(y, y + height), slice(x, x + width)
    return filled[box] == 2, box
