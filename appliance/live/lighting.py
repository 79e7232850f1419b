"""Tells fluorescence from bright field. Advice about the lamp and the flat field hold only for the latter."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from appliance.assays.declaration import Assay
from appliance.imaging.exposure import DIM, MOSTLY_CLIPPED, SAMPLES_A_SIDE, SOME_CLIPPED, Exposure, measure_exposure
from appliance.imaging.frame import Array

DARKER = 1.5  # objects are dark where the picture reaches this much farther below its median than above


@dataclass(frozen=True)
class DarkGround(Exposure):
    """It can be too bright, but never too dark: how dim it is may be the finding."""

    @property
    def is_usable(self) -> bool:
        return self.clipped <= MOSTLY_CLIPPED

    @property
    def warning(self) -> str | None:
        return super().warning if self.clipped > SOME_CLIPPED else None


def exposure_for(assay: Assay[Any], pixels: Array) -> Exposure:
    """`pixels` are the camera's own."""
    exposure = measure_exposure(pixels)
    # A grade needs raw values at the controls' exposure, and a chamber is always lit from behind.
    is_dark_ground = assay.controls is not None or (assay.sampling is None and _has_dark_ground(pixels))
    return DarkGround(exposure.level, exposure.clipped) if is_dark_ground else exposure


def _has_dark_ground(pixels: Array) -> bool:
    """Judged in the middle, as an eyepiece's field has a black surround."""
    height, width = pixels.shape[:2]
    step = max(1, max(height, width) // SAMPLES_A_SIDE)
    middle = np.atleast_3d(pixels[height // 4 : height - height // 4 : step, width // 4 : width - width // 4 : step])
    low, ground, high = np.quantile(middle.max(axis=2), [0.002, 0.5, 0.998]) / np.iinfo(pixels.dtype).max
    return bool(ground < DIM and ground - low <= DARKER * (high - ground) + 1 / 255)
