"""What the pattern network is shown: each cell at one size, with its gain and offset taken out."""

import math

import cv2
import numpy as np

from appliance.imaging.frame import Array
from appliance.vision.medians import weighted_median

SIDE = 64
SPAN = 1.5  # of a close-up, in nuclear diameters
CELL_RADIUS = 0.62  # in diameters: the nucleus and the cytoplasm next to it
_FINE = 2 * SIDE  # sampled at this size and then averaged, so that fine speckles do not alias
RADII = np.hypot(*(np.mgrid[:SIDE, :SIDE] - (SIDE - 1) / 2)).ravel() * SPAN / SIDE  # in diameters
_CELL, _CORE = ((inside / inside.sum()).astype(np.float32) for inside in (RADII < CELL_RADIUS, RADII < 0.36))


def close_up(plane: Array, centre: tuple[float, float], diameter: float, turn: Array | None = None) -> Array:
    """`plane` is float32, and is mirrored at its edges. `turn` is a 2 x 2 matrix that turns or stretches the view."""
    if (shrink := int(SPAN * diameter / _FINE + 0.5)) > 1:
        left, top = (max(0, int(middle - SPAN * diameter)) for middle in centre)
        reach = math.ceil(2 * SPAN * diameter)
        plane = cv2.blur(plane[top : top + reach, left : left + reach], (shrink, shrink))
        centre = centre[0] - left, centre[1] - top
    linear = (np.eye(2) if turn is None else turn) * (SPAN * diameter / _FINE)
    matrix = np.column_stack([linear, np.subtract(centre, 0.5) - linear.sum(axis=1) * (_FINE - 1) / 2])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    fine = cv2.warpAffine(plane, matrix, (_FINE, _FINE), flags=flags, borderMode=cv2.BORDER_REFLECT)
    return cv2.resize(fine, (SIDE, SIDE), interpolation=cv2.INTER_AREA)


def view_diameters(diameters: Array) -> Array:
    """Near the field's usual size, so that condensed chromatin looks small, and a speck does not pass for a nucleus."""
    usual = weighted_median(diameters, diameters)  # many specks weigh little
    views: Array = np.clip(diameters, 0.88 * usual, 1.5 * usual)
    return views


def turned(angle: float, *, mirrored: bool = False) -> Array:
    cos, sin = math.cos(angle), math.sin(angle)
    side = -1 if mirrored else 1
    return np.array([[side * cos, -sin], [side * sin, cos]])


def network_input(close_ups: list[Array]) -> Array:
    """(n, 2, SIDE, SIDE): the picture, and its fine texture at a strength of its own."""
    levels = np.stack(close_ups).reshape(len(close_ups), -1)
    levels -= levels[:, :1].copy()  # a large offset would cost the sums their precision
    levels -= (levels @ _CELL)[:, None]
    levels /= np.sqrt(np.square(levels) @ _CELL)[:, None] + 1e-6
    pictures = levels.reshape(-1, SIDE, SIDE)
    texture = np.stack([each - cv2.GaussianBlur(each, (13, 13), 2.5) for each in pictures])
    texture /= 1.5 * np.sqrt(np.square(texture).reshape(levels.shape) @ _CORE)[:, None, None] + 0.02
    return np.stack([pictures, texture], axis=1)
