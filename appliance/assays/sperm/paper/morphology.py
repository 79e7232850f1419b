"""The paper's operations on masks, which are uint8 and hold 0 or 1."""

import math

import cv2
import numpy as np

from appliance.imaging.frame import Array

_LEAST_FILL = 35 / 45  # the paper's sumV, over the pixels of its disc


def disc(radius: float) -> Array:
    """Every pixel that a disc of this radius reaches into."""
    reach = math.ceil(radius - 0.5)
    nearest = np.maximum(np.abs(np.arange(-reach, reach + 1)) - 0.5, 0)
    return (np.hypot(nearest, nearest[:, None]) < radius).astype(np.uint8)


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
    return kept[pieces]


def erase_by_size(mask: Array, least: float, most: float) -> Array:
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(mask)
    areas = stats[:, cv2.CC_STAT_AREA]
    kept: Array = mask & ((least <= areas) & (areas <= most))[pieces]
    return kept


def biggest_piece(mask: Array) -> Array:
    count, pieces, stats, _ = cv2.connectedComponentsWithStats(mask)
    if count == 1:
        return mask
    biggest: Array = (pieces == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()).astype(np.uint8)
    return biggest


def fill_holes(mask: Array) -> Array:
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(mask.copy(), contours, -1, (1,), cv2.FILLED)
