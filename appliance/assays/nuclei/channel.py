"""Which channel holds the nuclei."""

import cv2
import numpy as np

from appliance.imaging.frame import Array
from appliance.vision.raw_levels import GREY, has_structure, overview

_LIT = 0.08  # of the brightest channel's span; JPEG leaks nearly as much into a dark one
_ECHO = 0.8  # a fainter channel that follows the brightest this closely is its bleed-through


def nuclear_channel(channels: dict[str, Array], wanted: str) -> str:
    """DAPI and Hoechst are shown in blue, and are often fainter than the stains beside them."""
    if GREY in channels:
        return GREY
    if wanted != "auto":
        return wanted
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
