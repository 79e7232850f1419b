"""Which channel holds the nuclei."""

import re
from collections.abc import Sequence

import cv2
import numpy as np

from appliance.assays.nuclei.likeness import most_like_nuclei
from appliance.imaging.channels import BLUE, Channel, dye_colour, is_transmitted
from appliance.imaging.frame import Array, Frame
from appliance.vision.channel_choice import AUTO, wanted_channel
from appliance.vision.raw_levels import GREY, has_structure, overview, raw_channels, refuse_bright_field

_NUCLEAR = re.compile(r"dapi|h(oe|ö)chst|h3[34]\d{3}|draq.?5|to.?pro|h2b|nucle(i|us|ar)|\bdna\b", re.I)
_LIT = 0.08  # of the brightest channel's span; JPEG leaks nearly as much into a dark one
_ECHO = 0.8  # a fainter channel that follows the brightest this closely is its bleed-through


def fluorescent_channels(frame: Frame, wanted: str) -> tuple[dict[str, Array], str]:
    """Its raw channels, and the key of the nuclear one."""
    channels = raw_channels(frame)
    channel = nuclear_channel(channels, wanted, frame.channels)
    refuse_bright_field(channels, channel)
    return channels, channel


def names_a_nuclear_stain(name: str | None) -> bool:
    return bool(_NUCLEAR.search(name or ""))


def nuclear_channel(channels: dict[str, Array], wanted: str, described: Sequence[Channel] = ()) -> str:
    if wanted != AUTO:
        return wanted_channel(channels, described, wanted)
    if not described:
        return GREY if GREY in channels else _of_colours(channels)
    said = dict(zip(channels, described, strict=True))
    candidates = (
        [key for key, each in said.items() if names_a_nuclear_stain(each.name)]
        or [key for key, each in said.items() if dye_colour(each.name) == BLUE and has_structure(channels[key])]
        or [key for key, each in said.items() if not is_transmitted(each)]
        or list(channels)
    )
    return candidates[0] if len(candidates) == 1 else most_like_nuclei({key: channels[key] for key in candidates})


def _of_colours(channels: dict[str, Array]) -> str:
    """DAPI and Hoechst are shown in blue, and are often fainter than the stains beside them."""
    views = {name: overview(plane) for name, plane in channels.items()}
    views = {name: view - np.median(view) for name, view in views.items()}
    least, most = np.min(list(views.values()), axis=0), np.max(list(views.values()), axis=0)
    # A white scale bar lights every channel, and is no stain.
    is_white = cv2.dilate(((least > 0.8 * most) & (most > 0.1 * most.max())).view(np.uint8), np.ones((3, 3))) > 0
    stains = {name: cv2.blur(np.where(is_white, 0, view), (5, 5)) for name, view in views.items()}
    spans = {name: float(view.max()) for name, view in stains.items()}
    brightest = max(spans, key=spans.__getitem__)
    if spans["blue"] <= _LIT * spans[brightest] or not has_structure(channels["blue"]):
        return brightest
    blue, other = stains["blue"].ravel(), stains[brightest].ravel()
    is_echo = blue @ other > _ECHO * np.linalg.norm(blue) * np.linalg.norm(other)
    return brightest if is_echo and spans["blue"] < spans[brightest] / 3 else "blue"
