"""Samples of any depth in 8 bits. A file says neither how many bits its camera fills nor where its black lies."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

_SAMPLED_SIDE = 256
_HEADROOM = 1.3  # over nearly the brightest, so that highlights stay and hot pixels do not darken the rest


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
    black = min(float(sample.min()), 0.0)
    white = min(brightest, _HEADROOM * float(np.percentile(sample, 99.9))) or brightest
    gain = 255 / (white - black) if white > black else 0.0
    return cv2.addWeighted(values, gain, values, 0, -black * gain, dtype=cv2.CV_8U)
