"""Optical density, in which stains add up and the lamp is an offset."""

from collections.abc import Callable

import cv2
import numpy as np

from appliance.imaging.frame import Array

_GAIN = 2.0  # brings a stained nucleus to about 1


def density_planes(pixels: Array, white: Array, curve: Callable[[Array], Array] = np.asarray) -> Array:
    """An 8-bit grey or RGB picture as the (3, h, w) float32 that networks take: 0 at `white`, a level a channel."""
    channels = cv2.split(pixels) if pixels.ndim == 3 else (pixels,) * 3
    planes = np.empty((3, *pixels.shape[:2]), np.float32)
    for channel, level, plane in zip(channels, np.broadcast_to(white, 3), planes, strict=True):
        flare = 0.1 * float(level) + 1  # keeps the noise of black pixels small
        density = _GAIN * np.log((float(level) + flare) / (np.arange(256, dtype=np.float32) + flare))
        cv2.LUT(channel, curve(density), plane)
    return planes


def white_of(pixels: Array) -> Array:
    """The glass, or in a close crop the palest cytoplasm."""
    step = max(1, min(pixels.shape[:2]) // 48)
    white: Array = np.percentile(pixels[::step, ::step], 95, axis=(0, 1))
    return white
