"""Stored images as raw values: their range, and a picture at a gain that does not depend on its content."""

from pathlib import Path

import numpy as np

from appliance.daemon.pictures import as_jpeg
from appliance.imaging.files import read_content
from appliance.imaging.frame import Array, Frame
from appliance.imaging.reading import open_image
from appliance.store.raw_values import PixelRange

SAMPLED_SIDE_PX = 512


def measure_range(image: Path, page: int) -> PixelRange:
    pixels = _pixels(image, page)
    stride = max(1, max(pixels.shape[:2]) // SAMPLED_SIDE_PX)
    sampled = _finite(pixels[::stride, ::stride])
    brightest_channel = sampled.max(axis=2) if sampled.ndim == 3 else sampled
    dark, bright = np.percentile(brightest_channel, [1, 99.9]).tolist()
    if pixels.dtype.kind == "f":
        return PixelRange("floating point", dark, bright, 1.0 if bright <= 1 else max(2**16 - 1, bright))
    # A dark 16-bit file does not show how many bits its camera fills, and a guess would stretch it.
    bits = 8 * pixels.dtype.itemsize
    return PixelRange(f"{bits} bits", dark, bright, float(2**bits - 1))


def picture_between(image: Path, page: int, black: float, white: float, longest_side_px: int) -> bytes:
    shown = _finite(_pixels(image, page)).clip(black, white)
    shown -= black
    shown *= 255 / (white - black)
    return as_jpeg(Frame(shown.round().astype(np.uint8)), longest_side_px)


def _pixels(image: Path, page: int) -> Array:
    return open_image(read_content(image)).frame(page - 1).pixels


def _finite(pixels: Array) -> Array:
    return np.nan_to_num(pixels.astype(np.float32), copy=False, posinf=0, neginf=0)
