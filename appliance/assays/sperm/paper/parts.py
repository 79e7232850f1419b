"""Algorithm 4: a head's acrosome and nucleus."""

import cv2
import numpy as np

from appliance.assays.sperm.paper.morphology import erase_tails
from appliance.assays.sperm.paper.sizes import Sizes
from appliance.assays.sperm.parts import ACROSOME, NUCLEUS
from appliance.imaging.frame import Array
from appliance.vision.binary import biggest_piece


def head_parts(red: Array, head: Array, sizes: Sizes) -> Array:
    """ACROSOME or NUCLEUS for each pixel of the head. What smoothing takes from both goes to the nearer."""
    inner = erase_tails(head, sizes.radius)  # the blurred rim is paler than either part
    threshold, _ = cv2.threshold(red[(inner if inner.any() else head) > 0], 0, 1, cv2.THRESH_OTSU)
    lighter = head & (red > threshold)
    if not (head & ~lighter).any():  # one even shade
        return head * NUCLEUS
    acrosome = biggest_piece(erase_tails(lighter, sizes.radius))
    nucleus = erase_tails(head & ~acrosome, sizes.radius)
    to_acrosome, to_nucleus = (cv2.distanceTransform(1 - part, cv2.DIST_L2, 5) for part in (acrosome, nucleus))
    return (head * np.where(to_acrosome < to_nucleus, ACROSOME, NUCLEUS)).astype(np.uint8)
