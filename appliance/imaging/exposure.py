"""Whether a camera's frame is too dark or too bright to count in."""

from dataclasses import dataclass

import numpy as np

from appliance.imaging.frame import Array

SAMPLES_A_SIDE = 200
CLIPPED = 0.985  # of full scale
# Shares of the picture. Bright lines and the middles of live cells may clip without harm; the background may not.
SOME_CLIPPED, MOSTLY_CLIPPED = 0.1, 0.4
DIM, DARK = 0.2, 0.06  # of full scale, for the brightest parts


@dataclass(frozen=True)
class Exposure:
    """`level` is that of the brightest parts, and `clipped` the share of the picture that is white: both 0 to 1."""

    level: float
    clipped: float

    @property
    def is_usable(self) -> bool:
        return self.level >= DARK and self.clipped <= MOSTLY_CLIPPED

    @property
    def warning(self) -> str | None:
        if self.clipped > SOME_CLIPPED:
            return f"Too bright: {self.clipped:.0%} of the picture is white. Dim the lamp or shorten the exposure."
        return "Too dark. Turn up the lamp or lengthen the exposure." if self.level < DIM else None


def measure_exposure(pixels: Array) -> Exposure:
    """`pixels` are unsigned integers that use their type's whole range, before any correction."""
    step = max(1, max(pixels.shape[:2]) // SAMPLES_A_SIDE)
    sample = np.atleast_3d(pixels[::step, ::step]).transpose(2, 0, 1).copy()
    full = np.iinfo(pixels.dtype).max
    # One clipped channel, under a coloured lamp or dye, leaves the others to count in.
    is_clipped = (sample >= CLIPPED * full).sum(axis=0) > len(sample) / 2
    return Exposure(float(np.quantile(sample.max(axis=0), 0.998)) / full, float(is_clipped.mean()))
