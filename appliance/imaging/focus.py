"""How blurred a picture is, as a width in pixels.

The usual focus scores grow with contrast and with the number of cells, so a threshold on one would pass crowded
fields and fail empty ones. This compares each strong edge with itself at two scales, which depends on neither.
"""

import math

import cv2
import numpy as np

from appliance.imaging.field_of_view import lit_field, lit_outline
from appliance.imaging.frame import Array
from appliance.imaging.thumbnail import halved_grey

LONGEST_SIDE = 900
FINE, COARSE = 1.0, 2.5  # sigmas, in the small picture's pixels
SOBEL_VARIANCE = 0.4  # the smoothing in the gradient itself
BLOCK = 24
INSET = 0.18  # of a round field's width; its inscribed square starts at 0.146
EDGE_SHARE = 0.5  # of the strong edges' steepness; fainter ones are mostly noise, or out of the focal plane
CLEAR_OF_NOISE = 9.0  # times the steepness of the flattest fifth; noise alone reaches about 8
NOISE_IN_PEAK = 2.5  # the highest of an edge's pixels is that much too high
FAINTEST_EDGE = 6.0
WIDEST_TRUSTED, WIDEST = 3.5, 12.0


def blur_px(eight_bit: Array) -> float | None:
    """The sigma of the Gaussian that would blur a thin line as much as the picture's are. None without edges."""
    grey, grain = halved_grey(_lit_middle(eight_bit), LONGEST_SIDE)
    blur = _blur(grey) if min(grey.shape) >= BLOCK else None
    # A wide blur hardly differs between the two scales, so it is measured again in a smaller picture.
    while blur and blur > WIDEST_TRUSTED and min(grey.shape) >= 4 * BLOCK:
        grey, halving = halved_grey(grey, max(grey.shape) - 1)
        blur, grain = _blur(grey), grain * halving
    return blur and grain * blur


def _lit_middle(eight_bit: Array) -> Array:
    """An eyepiece's rim is the strongest edge in its picture, and says nothing of the slide's focus."""
    if (field := lit_field(eight_bit)) is None:
        return eight_bit
    outline = lit_outline(field, eight_bit.shape[1], eight_bit.shape[0])
    low, high = outline.min(axis=0), outline.max(axis=0)
    (left, top), (right, bottom) = (low + INSET * (high - low)).astype(int), (high - INSET * (high - low)).astype(int)
    return eight_bit[top : bottom + 1, left : right + 1]


def _blur(grey: Array) -> float | None:
    fine = cv2.GaussianBlur(grey.astype(np.float32), (5, 5), FINE)
    coarse = cv2.GaussianBlur(fine, (13, 13), (COARSE**2 - FINE**2) ** 0.5)
    fine_slope = _steepness(fine)
    fine_peaks, coarse_peaks = _block_peaks(fine_slope), _block_peaks(_steepness(coarse))
    noise = float(np.quantile(fine_slope[::7, ::7], 0.2))
    is_clear = fine_peaks > max(CLEAR_OF_NOISE * noise, FAINTEST_EDGE)
    if not is_clear.any():
        return None
    is_edge = is_clear & (coarse_peaks >= EDGE_SHARE * np.quantile(coarse_peaks[is_clear], 0.8))
    # Rims and rulings are thin lines. One blurred by s, seen at scale t, is as steep as 1 / (s² + t²).
    ratio = max(float(np.median((fine_peaks[is_edge] - NOISE_IN_PEAK * noise) / coarse_peaks[is_edge])), 1 + 1e-6)
    variance = (COARSE**2 - ratio * FINE**2) / (ratio - 1) - SOBEL_VARIANCE
    return math.sqrt(np.clip(variance, 0.25, WIDEST**2))


def _steepness(grey: Array) -> Array:
    return cv2.magnitude(cv2.Sobel(grey, cv2.CV_32F, 1, 0), cv2.Sobel(grey, cv2.CV_32F, 0, 1))


def _block_peaks(values: Array) -> Array:
    rows, columns = values.shape[0] // BLOCK, values.shape[1] // BLOCK
    bands = values[: rows * BLOCK, : columns * BLOCK].reshape(rows, BLOCK, -1).max(axis=1)
    peaks: Array = bands.reshape(rows, columns, BLOCK).max(axis=2)
    return peaks
