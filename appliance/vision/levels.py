"""A network's input as 8-bit levels with the channels last, on which its first layer runs three times as fast."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from appliance.imaging.frame import Array

ZERO = 96  # the level of 0
STEP = "scopeside.input_step"  # in a network's metadata: what one level is worth
_RARE = 5e-5


def step_for(batches: Iterable[Array]) -> float:
    """The finest at which all of these values have a level, hot pixels aside."""
    low, high = map(float, np.quantile(np.concatenate([each.ravel()[::7] for each in batches]), [_RARE, 1 - _RARE]))
    return max(-low / ZERO, high / (255 - ZERO))


def as_levels(planes: Array, step: float) -> Array:
    """(channels, h, w) floats as (h, w, channels) uint8."""
    levels: Array = cv2.merge([cv2.addWeighted(each, 1 / step, each, 0, ZERO, dtype=cv2.CV_8U) for each in planes])
    return levels


@dataclass(frozen=True)
class Curves:
    """Makes input of an 8-bit grey or RGB picture by table. `tables` is (3, 256): float32, or uint8 for levels."""

    tables: Array

    def __call__(self, pixels: Array) -> Array:
        """(3, h, w). Levels lie in memory with their channels last."""
        if self.tables.dtype == np.uint8:
            colours = pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
            is_one_curve = (self.tables == self.tables[0]).all()  # which is looked up in half the time
            return cv2.LUT(colours, self.tables[0] if is_one_curve else self.tables.T[None].copy()).transpose(2, 0, 1)
        channels = cv2.split(pixels) if pixels.ndim == 3 else (pixels,) * 3
        planes = np.empty((3, *pixels.shape[:2]), np.float32)
        for channel, table, plane in zip(channels, self.tables, planes, strict=True):
            cv2.LUT(channel, table, plane)
        return planes

    def in_levels(self, step: float) -> "Curves":
        return Curves(as_levels(self.tables[None], step))
