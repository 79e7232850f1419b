"""The paper's ways of erasing from masks, which are uint8 and hold 0 or 1."""

import cv2
import numpy as np

from appliance.imaging.frame import Array
from appliance.vision.binary import disc

_LEAST_FILL = 35 / 45  # the paper's sumV, over the pixels of its disc


def erase_tails(mask: Array, radius: float) -> Array:
    """Keeps the pixels whose surrounding disc is mostly filled. That takes a rim off the heads too."""
    kernel = disc(radius).astype(np.float32)
    filled = cv2.filter2D(mask, cv2.CV_32F, kernel, borderType=cv2.BORDER_CONSTANT)
    kept: Array = mask & (filled > _LEAST_FILL * kernel.sum() - 0.5)
    return kept


def erase_at_border(mask: Array) -> Array:
    count, pieces = cv2.connectedComponents(mask)
    kept = np.ones(count, np.uint8)
    kept[np.concatenate([[0], pieces[0], pieces[-1], pieces[:, 0], pieces[:, -1]])] = 0
    return kept.take(pieces.astype(np.intp))


def erase_by_size(mask: Array, least: float, most: float) -> Array:
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(mask)
    areas = stats[:, cv2.CC_STAT_AREA]
    kept: Array = mask & ((least <= areas) & (areas <= most))[pieces.astype(np.intp)]
    return kept
