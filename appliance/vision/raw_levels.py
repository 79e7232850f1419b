"""A fluorescence picture's raw values: its channels, their full scale, and whether it is fluorescence at all."""

import math

import cv2
import numpy as np

from appliance.errors import RefusalError
from appliance.imaging.depth import finite
from appliance.imaging.frame import Array, Frame
from appliance.vision.medians import quantiles

GREY, COLOURS = "grey", ("red", "green", "blue")
CHANNEL_NAMES = "channel_names"  # in the context of findings that measure each of a file's separate channels
_CLIPPED = 0.015  # of the full scale, below the top: compression roughens a clipped patch
_SAMPLES = 128 * 128
_FEWEST_VALUES = 6
_BRIGHT_GROUND = 0.3  # of the full scale
_SMALLEST_PHOTO = 400  # pixels: a smaller picture that is mostly bright may be of one nucleus
_DARK_OBJECTS = 2.0  # how much farther a bright field reaches below its median than above


def raw_values(frame: Frame) -> Array:
    """All are finite. Floats that end at 1 are put on the 8-bit scale."""
    return _on_one_scale([frame.pixels])[0]


def _on_one_scale(planes: list[Array]) -> list[Array]:
    values = [each if each.dtype in (np.uint8, np.uint16) else finite(each) for each in planes]
    ends_at_one = all(each.dtype.kind in "fb" for each in planes) and max(each.max() for each in values) <= 1
    return [255 * each for each in values] if ends_at_one else values


def numbered(number: int) -> str:
    """The key of a channel that the file keeps apart. They count from 1."""
    return f"ch{number}"


def raw_channels(frame: Frame) -> dict[str, Array]:
    """Grey, the three colours, or numbered channels in the file's order. Each is contiguous."""
    if frame.channels:
        planes = _on_one_scale([each.plane for each in frame.channels])
        return {numbered(number): np.ascontiguousarray(plane) for number, plane in enumerate(planes, 1)}
    pixels = raw_values(frame)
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


def grey_step(plane: Array) -> float:
    """The usual gap between the values that occur, which stretching widens. It is 0 where too few do."""
    sample = sample_of(plane)
    low, high = np.quantile(sample, [0.01, 0.99])
    values = np.unique(sample[(sample >= low) & (sample <= high)])
    return float(np.median(np.diff(values))) if len(values) >= _FEWEST_VALUES else 0.0


def clipping_level(plane: Array, scale: float) -> float:
    """Values from here up are clipped. An offset moves the top beyond the full scale."""
    low, high, _, _ = cv2.minMaxLoc(plane)
    # A dim picture on a large offset ends beyond the full scale too, but not at the top of any depth.
    if high > scale and 0 < high - low < scale / 2 and not math.log2(high + 1).is_integer():
        high = low + scale
    return max(high, scale) - _CLIPPED * scale


def has_structure(plane: Array) -> bool:
    """Whether neighbouring parts are alike, as they are in anything but noise or a blank."""
    small = overview(plane)
    if min(small.shape) < 3 or not (variance := float(small.var())):
        return False
    roughness = (np.square(np.diff(small, axis=0)).mean() + np.square(np.diff(small, axis=1)).mean()) / 4
    return bool(1 - roughness / variance > max(0.15, min(0.5, 3.5 / math.sqrt(small.size))))


def refuse_bright_field(channels: dict[str, Array], measured: str) -> None:
    plane = channels[measured]
    if (_has_bright_ground(plane) or _is_white_lit(channels)) and has_structure(_middle(plane)):
        raise RefusalError("the background is bright, as in a bright-field picture; this assay needs fluorescence")


def _middle(plane: Array) -> Array:
    """An eyepiece's field has a black surround."""
    height, width = plane.shape
    return plane[height // 6 : height - height // 6, width // 6 : width - width // 6]


def _is_white_lit(channels: dict[str, Array]) -> bool:
    """A thick stained section is dark in one colour, but lets some of each through, and much of another."""
    if tuple(channels) != COLOURS or any(plane.dtype != np.uint8 for plane in channels.values()):
        return False
    colours = np.stack([sample_of(_middle(plane)) for plane in channels.values()]) / 255
    least, most = np.median(colours.min(axis=0)), np.quantile(colours.max(axis=0), 0.25)
    return bool(least > _BRIGHT_GROUND / 2 and most > _BRIGHT_GROUND)


def _has_bright_ground(plane: Array) -> bool:
    middle = _middle(plane)
    darkest, low, quartile, median, high = quantiles(overview(middle).ravel(), [0.002, 0.1, 0.25, 0.5, 0.998]).tolist()
    scale = full_scale(plane)
    # Only in 8 bits is the ground's level known: a deeper file may have any offset.
    is_lit = scale == 255 and low > _BRIGHT_GROUND * scale and high < 2.8 * low
    is_eyepiece = min(plane.shape) >= _SMALLEST_PHOTO and median - darkest > max(scale / 2, high - median)
    has_dark_objects = median - darkest > _DARK_OBJECTS * (high - median) and quartile > (darkest + median) / 2
    return bool(is_lit or is_eyepiece or (has_dark_objects and median > _BRIGHT_GROUND / 2 * scale))
