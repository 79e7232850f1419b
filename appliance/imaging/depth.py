"""Samples of any depth in 8 bits. A file says neither how many bits its camera fills nor where its black lies."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

_SAMPLED_SIDE = 256
_HEADROOM = 1.3  # over nearly the brightest, so that highlights stay and hot pixels do not darken the rest
# The darkest part of a lit field against its brightest: usually, and at most.
_USUAL_DARK, _PALEST_DARK = 0.25, 0.45
_TWELVE_BITS, _PALEST_IN_TWELVE = 4095, 0.6
_MOST_NOISE = 1 / 60  # of white


def sampled(pixels: NDArray[Any]) -> NDArray[Any]:
    return pixels[:: max(1, pixels.shape[0] // _SAMPLED_SIDE), :: max(1, pixels.shape[1] // _SAMPLED_SIDE)]


def finite(pixels: NDArray[Any]) -> NDArray[np.float32]:
    values = pixels.astype(np.float32)
    return np.nan_to_num(values, copy=False, posinf=0, neginf=0) if pixels.dtype.kind == "f" else values


def to_eight_bit(pixels: NDArray[Any]) -> NDArray[Any]:
    if pixels.dtype == np.uint8:
        return np.ascontiguousarray(pixels)
    values = pixels if pixels.dtype == np.uint16 else finite(pixels)
    sample, brightest = finite(sampled(values)), float(values.max())
    dark, bright = np.percentile(sample, [0.05, 99.9]).tolist()
    darkest = float(sample.min())
    black = darkest if darkest < 0 else max(_offset(sample, dark, bright), _beyond_twelve_bits(darkest, brightest))
    white = min(brightest, black + _HEADROOM * (bright - black)) if bright > black else brightest
    gain = 255 / (white - black) if white > black else 0.0
    return cv2.addWeighted(values, gain, values, 0, -black * gain, dtype=cv2.CV_8U)


def _offset(sample: NDArray[np.float32], dark: float, bright: float) -> float:
    """A picture paler than real fields are sits on an offset. An empty one is not stretched until its noise shows."""
    if dark <= bright * (_PALEST_IN_TWELVE if bright <= _TWELVE_BITS else _PALEST_DARK) or sample.shape[1] < 2:
        return 0.0
    noise = float(np.median(np.abs(np.diff(sample, axis=1))))
    span = max((bright - dark) / (1 - _USUAL_DARK), noise / _MOST_NOISE)
    return max(0.0, bright - span) if span else 0.0


def _beyond_twelve_bits(darkest: float, brightest: float) -> float:
    """Values that fill most of 12 bits but end above them were lifted by at least the difference."""
    return max(0.0, brightest - _TWELVE_BITS) if _TWELVE_BITS / 2 < brightest - darkest <= _TWELVE_BITS else 0.0
