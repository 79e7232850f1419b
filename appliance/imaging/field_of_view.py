"""The lit part of a picture: an eyepiece's round field, or what black bars leave."""

import cv2
import numpy as np

from appliance.imaging.frame import Array

THUMBNAIL_SIDE = 192
SURROUND_SHARE = 0.3  # of the field's brightness; flare on phone photos reaches about 0.2
SMALLEST_FIELD = 0.06  # of the picture
SMALLEST_SURROUND = 0.004


def lit_field(eight_bit: Array) -> Array | None:
    """A thumbnail-sized uint8 mask, 255 inside the lit field, or None when the whole frame is lit.

    The field is convex, so dark cells and an eyepiece's pointer lie inside it. A dark-field or
    fluorescence picture has no one large lit region and counts as all lit.
    """
    brightness = _thumbnail(eight_bit)
    if brightness.min() >= SURROUND_SHARE * brightness.max():
        return None
    level = float(np.partition(brightness, rank := int(brightness.size * 0.96), axis=None)[rank])
    if brightness.min() >= SURROUND_SHARE * level:
        return None
    lit: Array = (brightness > SURROUND_SHARE * level).astype(np.uint8)
    # The field stop lies halfway between the two levels; flare spreads the lower threshold outwards.
    halfway = (cv2.mean(brightness, lit)[0] + cv2.mean(brightness, 1 - lit)[0]) / 2
    lit = (brightness > 0.85 * halfway).astype(np.uint8)
    lit = cv2.morphologyEx(lit, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))  # bright rulings on black are no field
    outlines, _ = cv2.findContours(lit, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines:
        return None
    field: Array = np.zeros_like(lit)
    cv2.fillConvexPoly(field, cv2.convexHull(max(outlines, key=cv2.contourArea)), 255)
    share = cv2.countNonZero(field) / field.size
    if not SMALLEST_FIELD <= share <= 1 - SMALLEST_SURROUND:
        return None
    is_filled = cv2.mean(lit, field)[0] > 0.7
    is_alone = cv2.mean(lit, ~field)[0] < 0.1
    is_black_around = cv2.mean(brightness, ~field)[0] < SURROUND_SHARE * cv2.mean(brightness, field)[0]
    return field if is_filled and is_alone and is_black_around else None


def lit_outline(field: Array | None, width: int, height: int) -> Array:
    """The corners of the lit field as a convex polygon, (n, 2) in the image's pixels."""
    if field is None:
        return np.array([(0, 0), (width, 0), (width, height), (0, height)], float)
    corners = cv2.convexHull(cv2.findNonZero(field)).reshape(-1, 2)
    last = np.array(field.shape[::-1]) - 1
    # Pixel centres, so a little inside the field stop, except where the field runs off the picture.
    outline: Array = np.where(corners == 0, 0, np.where(corners == last, 1, (corners + 0.5) / (last + 1)))
    return outline * (width, height)


def _thumbnail(eight_bit: Array) -> Array:
    height, width = eight_bit.shape[:2]
    shrink = min(1.0, THUMBNAIL_SIDE / max(height, width))
    size = max(1, round(width * shrink)), max(1, round(height * shrink))
    small = cv2.resize(eight_bit, size, interpolation=cv2.INTER_NEAREST_EXACT)
    if small.ndim == 3:  # the brightest channel, as the lamp may have any colour
        red, green, blue = cv2.split(small)
        small = cv2.max(cv2.max(red, green), blue)
    return cv2.medianBlur(small, 3)
