"""A fluorescence picture's raw values: its channels, their full scale, and whether it is fluorescence at all."""

import math

import cv2
import numpy as np

from appliance.errors import RefusalError
from appliance.imaging.frame import Array, Frame

GREY, COLOURS = "grey", ("red", "green", "blue")
_CLIPPED = 0.015  # of the full scale, below the top: compression roughens a clipped patch
_SAMPLES = 128 * 128
_BRIGHT_GROUND = 0.3  # of the full scale
_SMALLEST_PHOTO = 400  # pixels: a smaller picture that is mostly bright may be of one nucleus
_DARK_OBJECTS = 2.0  # how much farther a bright field reaches below its median than above


def raw_channels(frame: Frame) -> dict[str, Array]:
    """Each is finite and contiguous. Floats that end at 1 are put on the 8-bit scale."""
    pixels = frame.pixels
    if pixels.dtype not in (np.uint8, np.uint16):
        pixels = np.nan_to_num(pixels.astype(np.float32), copy=False, posinf=0, neginf=0)
        if frame.pixels.dtype.kind in "fb" and pixels.max() <= 1:
            pixels *= 255
    if pixels.ndim == 2:
        return {GREY: np.ascontiguousarray(pixels)}
    red, green, blue = cv2.split(pixels)
    if np.array_equal(red, green) and np.array_equal(green, blue):
        return {GREY: green}
    return dict(zip(COLOURS, (red, green, blue), strict=True))


def sample_of(plane: Array) -> Array:
    step = max(1, math.isqrt(plane.size // _SAMPLES))
    return plane[::step, ::step]


def averaged(plane: Array, block: int) -> Array:
    """The means of whole blocks of pixels, as float32."""
    block = min(block, *plane.shape)
    height, width = plane.shape[0] // block, plane.shape[1] // block
    whole = plane[: height * block, : width * block].astype(np.float32, copy=False)
    return cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA)


def overview(plane: Array) -> Array:
    """Small, and with little noise left."""
    return averaged(plane, max(3, math.isqrt(plane.size // _SAMPLES)))


def full_scale(plane: Array) -> float:
    """A file does not say how many of its 16 bits the camera fills: 12, unless the values span more."""
    if plane.dtype == np.uint8:
        return 255.0
    low, high, _, _ = cv2.minMaxLoc(plane)
    if plane.dtype.kind == "f" and high <= 255:
        return 255.0
    steps = np.diff(np.unique(sample_of(plane)))
    widened = 255 * float(steps.min()) if len(steps) else 0  # 8 bits that were spread over more
    return max(4095.0 if max(high - low, widened) <= 4095 else 65535.0, high - low)


def clipping_level(plane: Array, scale: float) -> float:
    """Values from here up are clipped. An offset moves the top beyond the full scale."""
    return max(float(plane.max()), scale) - _CLIPPED * scale


def has_structure(plane: Array) -> bool:
    """Whether neighbouring parts are alike, as they are in anything but noise or a blank."""
    small = overview(plane)
    if min(small.shape) < 3 or not (variance := float(small.var())):
        return False
    roughness = (np.square(np.diff(small, axis=0)).mean() + np.square(np.diff(small, axis=1)).mean()) / 4
    return bool(1 - roughness / variance > max(0.15, min(0.5, 3.5 / math.sqrt(small.size))))


def refuse_bright_field(plane: Array) -> None:
    """Judged in the middle, as an eyepiece's field has a black surround."""
    height, width = plane.shape
    middle = plane[height // 6 : height - height // 6, width // 6 : width - width // 6]
    darkest, low, quartile, median, high = np.quantile(overview(middle), [0.002, 0.1, 0.25, 0.5, 0.998]).tolist()
    scale = full_scale(plane)
    # Only in 8 bits is the ground's level known: a deeper file may have any offset.
    is_lit = scale == 255 and low > _BRIGHT_GROUND * scale and high < 2.8 * low
    is_eyepiece = min(plane.shape) >= _SMALLEST_PHOTO and median - darkest > max(scale / 2, high - median)
    has_dark_objects = median - darkest > _DARK_OBJECTS * (high - median) and quartile > (darkest + median) / 2
    if (is_lit or is_eyepiece or (has_dark_objects and median > _BRIGHT_GROUND / 2 * scale)) and has_structure(middle):
        raise RefusalError("the background is bright, as in a bright-field picture; this assay needs fluorescence")
