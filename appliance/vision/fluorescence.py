"""Outlines nuclei in one fluorescence channel, whatever its gain, offset and depth."""

from functools import partial

import cv2
import numpy as np

from appliance.imaging.frame import Array
from appliance.vision.maps import Prepare
from appliance.vision.medians import quantiles
from appliance.vision.network import Network
from appliance.vision.outlines import Outlines
from appliance.vision.outlining import Outliner

WORKING_DIAMETER = 20
_COARSE = 4
_FAINTEST = 0.03  # of the picture's span: less contrast than this is not stretched further
_QUIETEST = 10  # times the noise: likewise


def find_nuclei(plane: Array, network: Network, *, crop: bool) -> Outlines:
    outliner = Outliner(network, WORKING_DIAMETER, preparer, lowest_score=0.6, sizes=(1, 1.1))
    return outliner.outline(finite(plane), crop=crop)[0]


def finite(plane: Array) -> Array:
    values = plane.astype(np.float32)
    if plane.dtype.kind == "f":
        np.nan_to_num(values, copy=False, posinf=0, neginf=0)
    return values


def span_of(values: Array) -> float:
    """From darkest to brightest, hot pixels aside. Unlike a percentile, it does not hang on how much is empty."""
    low, high, _, _ = cv2.minMaxLoc(cv2.blur(_coarse(values), (2, 2)))
    return float(high - low) or 1.0


def contrast_planes(values: Array, span: float, noise: float = 0) -> Array:
    """(2, h, w): the height above the nearby background, against the nearby peak and against the picture's span."""
    coarse, size = _coarse(values), values.shape[::-1]
    low = cv2.blur(cv2.erode(coarse, np.ones((15, 15), np.uint8)), (9, 9))
    reach = cv2.blur(cv2.dilate(coarse, np.ones((7, 7), np.uint8)), (7, 7)) - low
    reach = np.maximum(np.maximum(reach, 0) + _FAINTEST * span, _QUIETEST * noise)
    # In place, as fresh memory costs more than these sums.
    planes, spare = np.empty((2, *values.shape), np.float32), cv2.resize(low, size)
    above = np.subtract(values, spare, out=planes[1])
    np.multiply(above, cv2.resize(2 / reach, size, spare), out=planes[0])
    above *= 6 / span
    for plane in planes:  # so that bright dots do not drown a faint nucleus
        plane /= np.sqrt(np.add(np.abs(plane, out=spare), 1, out=spare), out=spare)
    return planes


def preparer(zoomed: Array) -> Prepare:
    rows = zoomed[:: max(1, len(zoomed) // 32)]
    steps = np.abs(rows[:, 2:] - rows[:, :-2])  # not of neighbours, which enlarging makes alike
    noise = float(quantiles(steps.ravel(), 0.5)) if steps.size else 0.0
    return partial(contrast_planes, span=span_of(zoomed), noise=noise)


def _coarse(values: Array) -> Array:
    half = cv2.resize(values, (-(-values.shape[1] // 2), -(-values.shape[0] // 2)))
    return cv2.resize(half, (-(-values.shape[1] // _COARSE), -(-values.shape[0] // _COARSE)))
