"""Optical density, in which stains add up and the lamp is an offset."""

from collections.abc import Callable

import numpy as np

from appliance.imaging.frame import Array
from appliance.vision.levels import Curves
from appliance.vision.medians import quantiles

_GAIN = 2.0  # brings a stained nucleus to about 1


def density_curves(white: Array, curve: Callable[[Array], Array] = np.asarray) -> Curves:
    """They give 0 at `white`, which is a level, or one for each channel."""

    def table(level: float) -> Array:
        flare = 0.1 * level + 1  # keeps the noise of black pixels small
        return curve(_GAIN * np.log((level + flare) / (np.arange(256, dtype=np.float32) + flare)))

    return Curves(np.stack([table(float(level)) for level in np.broadcast_to(white, 3)]))


def density_planes(pixels: Array, white: Array) -> Array:
    """An 8-bit grey or RGB picture as (3, h, w) float32."""
    return density_curves(white)(pixels)


def white_of(pixels: Array) -> Array:
    """The glass, or in a close crop the palest cytoplasm."""
    step = max(1, min(pixels.shape[:2]) // 48)
    return quantiles(pixels[::step, ::step].reshape(-1, *pixels.shape[2:]).T, 0.95)
