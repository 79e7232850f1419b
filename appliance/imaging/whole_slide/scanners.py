"""The scanners' own formats, through OpenSlide."""

import math
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import openslide
from PIL import Image

from appliance.errors import RefusalError
from appliance.imaging.calibration import square_pixel_size
from appliance.imaging.frame import Array
from appliance.imaging.whole_slide.pyramid import DAMAGED, Level, WholeSlide


def open_scan(path: Path) -> WholeSlide:
    try:
        scan = openslide.OpenSlide(path)
    except openslide.OpenSlideUnsupportedFormatError:
        raise RefusalError(f"{DAMAGED}, or is in a form of its format that cannot be read") from None
    levels = tuple(Level(*size, partial(_read, scan, number)) for number, size in enumerate(scan.level_dimensions))
    across, down = (float(scan.properties.get(f"openslide.mpp-{axis}", math.nan)) for axis in "xy")
    x, y = (int(scan.properties.get(f"openslide.bounds-{axis}", 0)) for axis in "xy")
    return WholeSlide(path, levels, square_pixel_size(across, down), scanned_from=(x, y))


def _read(scan: openslide.OpenSlide, level: int, x: int, y: int, width: int, height: int) -> Array:
    """What was not scanned is transparent, and becomes glass."""
    step = scan.level_downsamples[level]  # OpenSlide takes a place in the pixels of full resolution
    region = scan.read_region((round(x * step), round(y * step)), level, (width, height))
    pixels = np.asarray(region)
    if pixels[..., 3].min() < 255:
        glass = Image.new("RGBA", region.size, f"#{scan.properties.get('openslide.background-color', 'ffffff')}")
        pixels = np.asarray(Image.alpha_composite(glass, region))
    return cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB)
