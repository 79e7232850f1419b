"""Dust is what stays at the same place in pictures of different fields.

A field's shade says of each pixel how much darker it is than its surroundings: 0, or up to `len(DARKER)` steps.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from appliance.daemon.health.light import lit_inside
from appliance.imaging.frame import Array, Frame

SIDE = 400
SMALLEST_SIDE = 200  # anything smaller is a cut-out cell, and those all lie in the middle
SURROUNDINGS = 41
DARKER = 0.04, 0.08, 0.16, 0.32
FIELDS, FEWEST_FIELDS = 16, 8
MOSTLY = 2 / 3  # of the fields; a bright cell or line hides a speck in the others
CHANCE_PIXELS = 0.02
NEW_PIXELS, NEW_SHARE = 12, 0.05
SMALLEST_SPECK, LONGEST_SPECK, SLIMMEST_SPECK = 3, SURROUNDINGS, 4
PLACES_ON_LINES = 1000
# The x and y of straight lines through a point, in every direction.
_SPOKES = [
    np.outer(of(np.radians(range(0, 180, 3))), range(-SURROUNDINGS, SURROUNDINGS + 1)) for of in (np.cos, np.sin)
]


def shade_of(frame: Frame) -> Array | None:
    if min(frame.width, frame.height) < SMALLEST_SIDE:
        return None
    scale = min(1.0, SIDE / max(frame.width, frame.height))
    size = max(1, round(frame.width * scale)), max(1, round(frame.height * scale))
    grey = cv2.cvtColor(frame.eight_bit, cv2.COLOR_RGB2GRAY) if frame.pixels.ndim == 3 else frame.eight_bit
    small = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    around = np.maximum(cv2.medianBlur(small, SURROUNDINGS), 1)
    darkness = 1 - cv2.GaussianBlur(small.astype(np.float32), (0, 0), 0.7) / around
    shade: Array = (np.digitize(darkness, DARKER) * lit_inside(frame, size)).astype(np.uint8)
    return shade


def is_new_field(shade: Array, earlier: Sequence[Array]) -> bool:
    """Each of two different fields has clear marks where the other has none, whatever the focus and the light."""
    return all(_has_more(shade, each) and _has_more(each, shade) for each in earlier)


def _has_more(one: Array, other: Array) -> bool:
    marks = one >= 2
    new = np.count_nonzero(marks & (cv2.dilate(other, np.ones((3, 3), np.uint8)) == 0))
    return bool(new >= max(NEW_PIXELS, NEW_SHARE * np.count_nonzero(marks)))


def specks_in(shades: Sequence[Array]) -> list[tuple[float, float]] | None:
    """Their places, as shares of the width and height. None while the fields are too few or too crowded to tell."""
    if len(shades) < FEWEST_FIELDS:
        return None
    stack, stays = np.stack(shades), []
    for step in range(1, len(DARKER) + 1):
        times = (stack >= step).sum(axis=0)
        cover = float(times.mean()) / len(stack)
        if needed := _beyond_chance(len(stack), cover, times.size):
            # A ruling that is centred by hand stays in bits. Seen less strictly, those join into long lines.
            still = (times >= needed) & ~_long_things(times >= (needed + cover * len(stack)) / 2)
            stays.append(_without_bits_of_lines(still, times, len(stack)))
    if not stays:
        return None
    mask = np.any(stays, axis=0).astype(np.uint8)
    _, labels, boxes, centres = cv2.connectedComponentsWithStats(cv2.dilate(mask, np.ones((5, 5), np.uint8)))
    areas = np.bincount(labels[mask > 0], minlength=len(boxes))
    is_speck = (areas >= SMALLEST_SPECK) & ((boxes[:, 2:4].max(axis=1) - 4) ** 2 <= SLIMMEST_SPECK * areas)
    return [((x + 0.5) / mask.shape[1], (y + 0.5) / mask.shape[0]) for x, y in centres[is_speck].tolist()]


def _long_things(mask: Array) -> Array:
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    is_long: Array = (boxes[:, 2:4].max(axis=1) > LONGEST_SPECK)[labels]
    return is_long


def _without_bits_of_lines(still: Array, times: Array, fields: int) -> Array:
    """Where a ruling often lies, chance is higher than in the picture as a whole."""
    count, labels, _, centres = cv2.connectedComponentsWithStats(still.astype(np.uint8))
    peaks = np.zeros(count)
    np.maximum.at(peaks, labels[still].astype(int), times[still])
    x, y = (np.rint(centres[1:, axis, None, None] + each).astype(int) for axis, each in enumerate(_SPOKES))
    along = times[y.clip(0, times.shape[0] - 1), x.clip(0, times.shape[1] - 1)]
    covers = np.median(along, axis=2).max(axis=1) / fields
    needed = [_beyond_chance(fields, cover, PLACES_ON_LINES) or math.inf for cover in covers.tolist()]
    kept: Array = np.r_[False, peaks[1:] >= needed][labels]
    return kept


def _beyond_chance(fields: int, cover: float, pixels: int) -> int | None:
    """In how many fields a pixel must be dark, for the samples alone to do that next to nowhere."""
    for needed in range(math.ceil(MOSTLY * fields), fields + 1):
        tail = (math.comb(fields, k) * cover**k * (1 - cover) ** (fields - k) for k in range(needed, fields + 1))
        if sum(tail) * pixels <= CHANCE_PIXELS:
            return needed
    return None


def packed(shade: Array) -> bytes:
    return cv2.imencode(".png", shade)[1].tobytes()


def unpacked(pngs: Sequence[bytes]) -> list[Array]:
    return [np.asarray(cv2.imdecode(np.frombuffer(each, np.uint8), cv2.IMREAD_GRAYSCALE)) for each in pngs]
