"""How bright and how even the light behind a bright-field picture is."""

import cv2
import numpy as np

from appliance.imaging.field_of_view import lit_field
from appliance.imaging.frame import Array, Frame

BLOCKS, BLOCK = 8, 24
GLASS = 0.75  # the quantile of a block that stands for bare glass: above the cells, below bright rulings
FEWEST_BLOCKS = 12


def lit_inside(frame: Frame, size: tuple[int, int]) -> Array:
    """True well inside an eyepiece's field, at (width, height)."""
    if (field := lit_field(frame.eight_bit)) is None:
        return np.ones(size[::-1], bool)
    return cv2.resize(cv2.erode(field, np.ones((9, 9), np.uint8)), size, interpolation=cv2.INTER_NEAREST) > 0


def light_of(frame: Frame) -> tuple[float | None, float | None]:
    """Its level as a share of full scale, and that of the dimmest part over that of the brightest."""
    side = BLOCKS * BLOCK
    rows, columns = (np.linspace(0, length - 1, side).astype(int) for length in (frame.height, frame.width))
    grey = np.atleast_3d(frame.pixels[np.ix_(rows, columns)]).mean(axis=2)
    levels = np.quantile(_blocks(np.nan_to_num(grey)), GLASS, axis=1)
    is_lit = _blocks(lit_inside(frame, (side, side))).all(axis=1)
    if is_lit.sum() < FEWEST_BLOCKS or levels[is_lit].min() <= 0:
        return None, None
    # Light varies smoothly; a bowl fitted through the blocks leaves out most of what the sample adds.
    y, x = (each.ravel()[is_lit] for each in np.mgrid[:BLOCKS, :BLOCKS])
    terms = np.column_stack([np.ones_like(x), x, y, x * x, y * y, x * y])
    fitted = terms @ np.linalg.lstsq(terms, np.log(levels[is_lit]))[0]
    evenness = float(np.exp(fitted.min() - fitted.max()))
    if frame.pixels.dtype.kind == "f":  # such a file has no full scale
        return None, evenness
    return float(np.median(levels[is_lit])) / np.iinfo(frame.pixels.dtype).max, evenness


def _blocks(square: Array) -> Array:
    return square.reshape(BLOCKS, BLOCK, BLOCKS, BLOCK).swapaxes(1, 2).reshape(BLOCKS**2, -1)
