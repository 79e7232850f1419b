"""A picture's separate channels, and the one picture that they make together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from appliance.imaging.depth import finite, sampled, to_eight_bit

Colour = tuple[float, float, float]  # shares of red, green and blue
RED, GREEN, BLUE, WHITE = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0), (1.0, 1.0, 1.0)
CYAN, MAGENTA, YELLOW = (0.0, 1.0, 1.0), (1.0, 0.0, 1.0), (1.0, 1.0, 0.0)
COLOUR_NAMES = {"red": RED, "green": GREEN, "blue": BLUE, "cyan": CYAN, "magenta": MAGENTA, "yellow": YELLOW}
USUAL_COLOURS = tuple(COLOUR_NAMES.values())

_DYES = {
    MAGENTA: re.compile(r"cy ?5|far.?red|draq|to.?pro|(?<!\d)(633|640|647)(?!\d)", re.I),
    BLUE: re.compile(r"dapi|h(oe|ö)chst|h3[34]\d{3}|^(blue|b)$|(?<!\d)405(?!\d)", re.I),
    GREEN: re.compile(r"fitc|fluorescein|gfp|green|^g$|(?<!\d)488(?!\d)", re.I),
    RED: re.compile(r"tritc|cy ?3|rfp|cherry|rhod|evans|red\b|^(r|pi)$|(?<!\d)(546|555|561|568|594)(?!\d)", re.I),
}
_LIT_GROUND = 70
_TRANSMITTED = re.compile(r"bright|trans|phase|t.?pmt|esid|(?<![a-z])(bf|dic|dia|tl|td|ph\d?)(?![a-z])", re.I)


@dataclass(frozen=True)
class Channel:
    """`name` and `colour` are what the file says, if it does."""

    plane: NDArray[Any]
    name: str | None = None
    colour: Colour | None = None


def dye_colour(name: str | None) -> Colour | None:
    """The colour in which the dye that it names is usually shown."""
    return next((colour for colour, dyes in _DYES.items() if dyes.search(name or "")), None)


def colour_of(red: float, green: float, blue: float) -> Colour | None:
    """On any scale. Grey says nothing of a channel."""
    most = max(red, green, blue)
    return None if min(red, green, blue) == most else (red / most, green / most, blue / most)


def is_transmitted(channel: Channel) -> bool:
    """Whether it shows transmitted light: by its name, or by a lit ground with darker things on it."""
    if _TRANSMITTED.search(channel.name or ""):
        return True
    if dye_colour(channel.name):
        return False
    sample = finite(sampled(channel.plane))
    small = cv2.blur(sample, (3, 3))
    low, median, high = np.quantile(small, [0.002, 0.5, 0.998]).tolist()
    if channel.plane.dtype == np.uint8 and low > _LIT_GROUND:  # a deeper file may have any offset
        return True
    noise = float(np.abs(sample - small).mean())
    return bool(median > 0.4 * high and median - low > max(0.25 * (high - low), 2 * noise))


def mixed(channels: Sequence[Channel]) -> NDArray[Any]:
    """Raw values as a colour camera would see them. Transmitted light is left out, as it would drown the stains."""
    if _is_split_photo(channels):
        return np.dstack([each.plane for each, _ in sorted(_coloured(channels), key=lambda it: it[1], reverse=True)])
    stains = _stains(channels)
    return _in_colour([(each.plane, colour) for each, colour in stains]) if stains else channels[0].plane


def stains_in_eight_bits(channels: Sequence[Channel]) -> NDArray[np.uint8]:
    """Each stain is scaled by itself, so that a faint one shows beside a bright one."""
    stains = [] if _is_split_photo(channels) else _stains(channels)
    if not stains:
        return to_eight_bit(mixed(channels))
    return _in_colour([(to_eight_bit(each.plane), colour) for each, colour in stains])


def channels_in_eight_bits(channels: Sequence[Channel]) -> NDArray[np.uint8]:
    """For an assay that takes a photo: the transmitted light if there is any, and else the stains."""
    lit = None if _is_split_photo(channels) else next(filter(is_transmitted, channels), None)
    return to_eight_bit(lit.plane) if lit else stains_in_eight_bits(channels)


def _coloured(channels: Sequence[Channel]) -> list[tuple[Channel, Colour]]:
    known = [each.colour or dye_colour(each.name) for each in channels]
    spare = iter([each for each in USUAL_COLOURS if each not in known])
    return [(each, colour or next(spare, WHITE)) for each, colour in zip(channels, known, strict=True)]


def _stains(channels: Sequence[Channel]) -> list[tuple[Channel, Colour]]:
    return [(each, colour) for each, colour in _coloured(channels) if not is_transmitted(each)]


def _is_split_photo(channels: Sequence[Channel]) -> bool:
    """A colour photo that was saved with a page for each of its colours."""
    if len(channels) != 3 or {colour for _, colour in _coloured(channels)} != {RED, GREEN, BLUE}:
        return False
    if any(_TRANSMITTED.search(each.name or "") for each in channels):
        return False
    if all((each.name or "").lower() in (*COLOUR_NAMES, "r", "g", "b") for each in channels):
        return True
    return sum(map(is_transmitted, channels)) > 1


def _in_colour(planes: Sequence[tuple[NDArray[Any], Colour]]) -> NDArray[Any]:
    first = planes[0][0]
    rgb = np.zeros((*first.shape, 3), np.result_type(*(plane for plane, _ in planes)))
    for plane, colour in planes:
        for shown, share in zip(np.moveaxis(rgb, 2, 0), colour, strict=True):
            if share:
                np.maximum(shown, plane if share == 1 else (plane * np.float32(share)).astype(rgb.dtype), out=shown)
    return rgb
