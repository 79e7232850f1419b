"""Algorithm 2: one candidate's head, without midpiece or residual cytoplasm."""

import math

import cv2
import numpy as np

from appliance.assays.sperm.paper.clustering import two_means, way_to_second
from appliance.assays.sperm.paper.direction import pointing_direction
from appliance.assays.sperm.paper.morphology import erase_by_size
from appliance.assays.sperm.paper.sizes import Sizes
from appliance.imaging.frame import Array
from appliance.vision.binary import biggest_piece, disc, fill_holes

_PALEST_RIM = 0.25  # of the way from the background to the cells


def segment_head(rgb: Array, candidate: Array, sizes: Sizes) -> Array:
    """Steps 3 to 10. The mask is empty if the candidate holds no head."""
    dark_part = biggest_piece(erase_by_size(darkest_part(rgb, candidate), *sizes.dark_part_areas))
    direction = pointing_direction(candidate)
    for way in (direction, direction + math.pi):  # a round head's direction is a guess, so it gets a second try
        head = erase_by_size(grow(dark_part, growing_mask(way), within=candidate), *sizes.head_areas)
        if head.any():
            break
    return head


def with_rim(head: Array, stain: Array, sizes: Sizes) -> Array:
    """Not in the paper: gives back the stained rim that erasing the tails took."""
    rim = cv2.dilate(head, disc(sizes.radius)) * (stain > _PALEST_RIM)
    return fill_holes(biggest_piece(np.maximum(head, rim)))


def darkest_part(rgb: Array, candidate: Array) -> Array:
    """Steps 3 to 5: the darker of two clusters in a*, b* and Cr."""
    inside = candidate > 0
    pixels = rgb[inside][None].astype(np.float32) / 255
    lab = cv2.cvtColor(pixels, cv2.COLOR_RGB2LAB)[0]
    colours = np.column_stack([lab[:, 1:], 255 * cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb)[0, :, 1]])
    light = lab[:, 0]
    dark = light < light.mean()
    if dark.all() or not dark.any():
        return candidate
    if np.ptp(colours, axis=0).max() >= 1:  # a grey picture has only its lightness to go by
        second = way_to_second(colours, two_means(colours, dark)) > 0.5
        dark = second if light[second].sum() < second.sum() * light.mean() else ~second
    part = np.zeros_like(candidate)
    part[inside] = dark
    return part


def growing_mask(direction: float) -> Array:
    """Step 8: the one of the eight masks that marks a pixel's three neighbours towards `direction`."""
    mask = np.zeros((3, 3), np.uint8)
    nearest = round(direction / (math.pi / 4))
    for eighth in (nearest - 1, nearest, nearest + 1):
        mask[1 + round(math.sin(eighth * math.pi / 4)), 1 + round(math.cos(eighth * math.pi / 4))] = 1
    return mask


def grow(part: Array, mask: Array, *, within: Array) -> Array:
    """Step 9: adds the neighbours that `mask` marks, until the candidate's edge stops it."""
    kernel = mask[::-1, ::-1].copy()  # OpenCV's kernel says where a pixel takes from
    while (added := cv2.dilate(part, kernel) & within & ~part).any():
        part = part | added
    return part
