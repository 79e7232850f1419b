"""The cells' regions, by fuzzy c-means in a sliding window (the paper's section 4.4.1)."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from appliance.imaging.frame import Array
from appliance.vision.binary import disc, fill_holes
from appliance.vision.fuzzy import fuzzy_centres, memberships

_BIN = 8
_GREYS = np.arange(0, 256, _BIN) + (_BIN - 1) / 2
_START = np.array([0.1, 0.5, 0.9])  # of a window's range
_STEPS_IN_A_WINDOW = 3
_LEAST_THRESHOLD = 0.5  # of the whole field's: a window without a cell has three clusters too
_MOST_THRESHOLD = 0.75  # of the high centre: an even nucleus can take the medium cluster as well


def foreground(normalised: Array, window: int, *, smooth: bool) -> Array:
    whole = np.bincount(normalised.ravel() // _BIN, minlength=len(_GREYS))
    floor = _LEAST_THRESHOLD * thresholds(whole[None], smooth=smooth)[0]
    bright = normalised > np.maximum(local_thresholds(normalised, window, smooth=smooth), floor)
    closed = cv2.morphologyEx(bright.astype(np.uint8), cv2.MORPH_CLOSE, disc(window / 16))
    return cv2.morphologyEx(fill_holes(closed), cv2.MORPH_OPEN, disc(window / 8))


def local_thresholds(normalised: Array, window: int, *, smooth: bool) -> Array:
    """Each pixel's threshold, interpolated between windows a third of their width apart."""
    height, width = normalised.shape
    step = max(1, window // _STEPS_IN_A_WINDOW)
    margin = (window - step) // 2
    padded = np.pad(normalised // _BIN, (margin, window), mode="symmetric")
    rows = sliding_window_view(padded, (window, window))[:height:step, :width:step]
    grid = np.array([thresholds(_histograms(row), smooth=smooth) for row in rows], np.float32)
    return cv2.resize(grid, None, fx=step, fy=step)[:height, :width]


def thresholds(counts: Array, *, smooth: bool) -> Array:
    """For each histogram: where the medium and high memberships cross, or if rough, the medium one's barycentre."""
    present = counts > 0
    low, high = _GREYS[present.argmax(axis=1)], _GREYS[::-1][present[:, ::-1].argmax(axis=1)]
    centres = low[:, None] + (high - low)[:, None] * _START
    varied = high > low
    centres[varied] = fuzzy_centres(_GREYS, counts[varied], centres[varied], tolerance=1)
    if smooth:
        return np.asarray(np.minimum(centres[:, 1:].mean(axis=1), _MOST_THRESHOLD * centres[:, 2]))
    medium = memberships(_GREYS, centres)[:, 1] * (_GREYS.clip(low[:, None], high[:, None]) == _GREYS)
    return np.asarray(medium @ _GREYS / medium.sum(axis=1))


def _histograms(windows: Array) -> Array:
    bins = len(_GREYS)
    numbered = windows + bins * np.arange(len(windows))[:, None, None]
    return np.bincount(numbered.ravel(), minlength=bins * len(windows)).reshape(-1, bins)
