"""One object, cut out of its field for a gallery."""

import math
from dataclasses import replace

import cv2
import numpy as np

from appliance.assays.findings import FoundObject
from appliance.exports.tints import Tint, codes_within
from appliance.imaging.frame import Array, Frame
from appliance.imaging.whole_slide import Box, WholeSlide

MARGIN = 1.5  # a close-up spans this many times its object's longer side
MOST_GAIN = 8.0  # so that a negative well's noise stays dark
BRIGHT_ENOUGH = 200
_SAMPLES_A_SIDE = 300
_HOT_SAMPLES = 5


def close_up(
    frame: Frame | WholeSlide,
    found: FoundObject,
    *,
    turn_by: str | None,
    side_px: int,
    span_px: float | None = None,
    tint: Tint | None = None,
) -> Array:
    """RGB and square. It shows `span_px` of the frame's pixels across; by default the object with a margin.

    An object that lacks the measure `turn_by` is not turned.
    """
    if isinstance(frame, WholeSlide):
        gain = 1.0
        frame, found, span_px, tint = _from_slide(frame, found, bool(turn_by), side_px, span_px, tint)
    else:
        gain = field_gain(frame)
    pixels = frame.eight_bit
    sample = _sample(pixels)
    beyond = np.median(sample[::8, ::8], axis=(0, 1))
    cut = _cut_out(pixels, found, turn_by=turn_by, side_px=side_px, span_px=span_px, beyond=beyond)
    cut = cv2.convertScaleAbs(cut, alpha=gain)
    cut = cut if cut.ndim == 3 else cv2.cvtColor(cut, cv2.COLOR_GRAY2RGB)
    if tint:
        codes = _cut_out(tint.codes, found, turn_by=turn_by, side_px=side_px, span_px=span_px, beyond=None)
        Tint(codes, tint.palette).over(cut)
    return cut


def _from_slide(
    slide: WholeSlide, found: FoundObject, turned: bool, side_px: int, span_px: float | None, tint: Tint | None
) -> tuple[Frame, FoundObject, float, Tint | None]:
    """The same in a frame that has the close-up's own scale, and room for it to be turned."""
    step = (span_px or MARGIN * max(found.width, found.height, 1)) / side_px
    side = side_px + 2 * (side_px // 4 if turned else 0)
    (x, y), span = found.centre, step * side
    box = Box(x - span / 2, y - span / 2, span, span)
    if tint:
        tint = Tint(codes_within(tint.codes, (slide.width, slide.height), box, (side, side)), tint.palette)
    found = replace(found, x=found.x - box.x, y=found.y - box.y).scaled(1 / step, 1 / step)
    return Frame(slide.read(box, (side, side))), found, side_px, tint


def _cut_out(
    pixels: Array,
    found: FoundObject,
    *,
    turn_by: str | None,
    side_px: int,
    span_px: float | None,
    beyond: Array | None,
) -> Array:
    """The close-up's part of any picture of the frame's size. `beyond` fills what lies outside; None for codes."""
    degrees = found.measures.get(turn_by) if turn_by else None
    angle = math.radians(degrees) if isinstance(degrees, int | float) else 0.0
    step = (span_px or MARGIN * max(found.width, found.height, 1)) / side_px
    # A large object is sampled finely and then averaged, or its texture would alias.
    fine = 1 if beyond is None else min(math.ceil(step), 4)
    turn = step / fine * np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    side = fine * side_px
    # Our pixel 0 spans 0 to 1, and OpenCV's -0.5 to 0.5.
    origin = np.array(found.centre) - 0.5 - turn @ np.full(2, (side - 1) / 2)
    reach = math.ceil(step * side_px) + 2
    left, top = (
        min(max(int(at) - reach, 0), end - 1) for at, end in zip(found.centre, pixels.shape[1::-1], strict=True)
    )
    near = pixels[top : top + 2 * reach, left : left + 2 * reach]
    cut = cv2.warpAffine(
        near,
        np.column_stack([turn, origin - (left, top)]),
        (side, side),
        flags=(cv2.INTER_NEAREST if beyond is None else cv2.INTER_LINEAR) | cv2.WARP_INVERSE_MAP,
        borderValue=np.atleast_1d(0 if beyond is None else beyond).astype(float).tolist(),
    )
    return cv2.resize(cut, (side_px, side_px), interpolation=cv2.INTER_AREA)


def brightened(frame: Frame) -> Frame:
    gain = field_gain(frame)
    return frame if gain == 1 else Frame(cv2.convertScaleAbs(frame.eight_bit, alpha=gain))


def field_gain(frame: Frame) -> float:
    """What makes a dim field visible. It is one factor for the whole field, so cells keep their differences."""
    sample = np.atleast_3d(_sample(frame.eight_bit))
    brightest = np.maximum.reduce([sample[..., channel] for channel in range(sample.shape[2])])
    at_least = np.cumsum(np.bincount(brightest.ravel(), minlength=256)[::-1])[::-1]
    common, peak = (int(np.count_nonzero(at_least >= max(n, 1))) - 1 for n in (brightest.size / 1000, _HOT_SAMPLES))
    # A few cells in an empty field are not common, and must not be burnt out.
    return float(np.clip(BRIGHT_ENOUGH / max(common, 0.7 * peak, 1), 1, MOST_GAIN))


def _sample(pixels: Array) -> Array:
    step = max(1, max(pixels.shape[:2]) // _SAMPLES_A_SIDE)
    return pixels[::step, ::step]
