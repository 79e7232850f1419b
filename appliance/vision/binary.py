"""Operations on masks, which are uint8 and hold 0 or 1."""

import math

import cv2
import numpy as np

from appliance.imaging.frame import Array
from appliance.vision.medians import weighted_median


def disc(radius: float) -> Array:
    """Every pixel that a disc of this radius reaches into."""
    reach = math.ceil(radius - 0.5)
    nearest = np.maximum(np.abs(np.arange(-reach, reach + 1)) - 0.5, 0)
    return (np.hypot(nearest, nearest[:, None]) < radius).astype(np.uint8)


def grown(mask: Array, reach: float) -> Array:
    """A boolean mask, wider by at least one pixel."""
    kernel = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * max(1, round(reach)) + 1,) * 2)
    return cv2.dilate(np.ascontiguousarray(mask).view(np.uint8), kernel).view(bool)


def biggest_piece(mask: Array) -> Array:
    count, pieces, stats, _ = cv2.connectedComponentsWithStats(mask)
    if count == 1:
        return mask
    biggest: Array = (pieces == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()).astype(np.uint8)
    return biggest


def fill_holes(mask: Array) -> Array:
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(mask.copy(), contours, -1, (1,), cv2.FILLED)


def within_largest_outline(mask: Array) -> Array:
    """One piece with its holes filled. Unlike in `biggest_piece`, the holes count towards its size."""
    contours, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    if len(contours) <= 1:
        return mask
    filled = np.zeros(mask.shape, np.uint8)
    return cv2.drawContours(filled, [max(contours, key=cv2.contourArea)], 0, (1,), cv2.FILLED)


def depth_in(mask: Array) -> Array:
    """Each pixel's distance from the nearest one outside the mask, or beyond the patch."""
    framed = cv2.copyMakeBorder(mask.astype(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    return cv2.distanceTransform(framed, cv2.DIST_L2, cv2.DIST_MASK_5)[1:-1, 1:-1]


def typical_half_width(mask: Array, least: float) -> float | None:
    """The median radius of the largest disc in each piece, from `least` up. Wide pieces weigh more than specks."""
    count, pieces = cv2.connectedComponents(mask)
    inside = mask > 0
    radii = np.zeros(count, np.float32)
    np.maximum.at(radii, pieces[inside].astype(np.intp), depth_in(mask)[inside])
    radii = radii[radii >= least]
    return weighted_median(radii, radii) if len(radii) else None
