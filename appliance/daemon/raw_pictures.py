"""Stored images as raw values: their range, and a picture at a gain that does not depend on its content."""

from pathlib import Path

import numpy as np

from appliance.daemon.pictures import as_jpeg
from appliance.imaging.depth import finite
from appliance.imaging.frame import Frame
from appliance.imaging.guarded_reading import stored_frame
from appliance.store.raw_values import PixelRange

SAMPLED_SIDE_PX = 512


def measure_range(image: Path, page: int, pages: int) -> PixelRange:
    pixels = stored_frame(image, page, pages).pixels
    stride = max(1, max(pixels.shape[:2]) // SAMPLED_SIDE_PX)
    sampled = finite(pixels[::stride, ::stride])
    brightest_channel = sampled.max(axis=2) if sampled.ndim == 3 else sampled
    dark, bright = np.percentile(brightest_channel, [1, 99.9]).tolist()
    if pixels.dtype.kind == "f":
        return PixelRange("floating point", dark, bright, 1.0 if bright <= 1 else max(2**16 - 1, bright))
    # A dark 16-bit file does not show how many bits its camera fills, and a guess would stretch it.
    bits = 8 * pixels.dtype.itemsize
    return PixelRange(f"{bits} bits", dark, bright, float(2**bits - 1))


def picture_between(image: Path, page: int, black: float, white: float, longest_side_px: int, pages: int) -> bytes:
    shown = finite(stored_frame(image, page, pages).pixels).clip(black, white)
    shown -= black
    shown *= 255 / (white - black)
    return as_jpeg(Frame(shown.round().astype(np.uint8)), longest_side_px)
