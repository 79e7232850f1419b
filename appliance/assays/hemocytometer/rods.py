"""Counts rods and spindles. They may be the cells, and the detectors know only round ones."""

import cv2
import numpy as np

from appliance.imaging.frame import Array
from appliance.imaging.thumbnail import halved_grey

LONGEST_SIDE = 800
DARKER_BY = 0.08  # of the light around
SHORTEST_PX, ELONGATED = 10, 3.0
ALIGNED = 0.5  # pieces of a ruling point two ways, and score near 1; cells point every way


def count_rods(eight_bit: Array) -> int:
    grey, _ = halved_grey(eight_bit, LONGEST_SIDE)
    grey = cv2.blur(grey, (2, 2))
    around = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
    dark = cv2.compare(cv2.add(grey, 4), cv2.convertScaleAbs(around, alpha=1 - DARKER_BY), cv2.CMP_LT)
    outlines, _ = cv2.findContours(dark, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    boxes = [cv2.minAreaRect(outline) for outline in outlines if len(outline) >= 2 * SHORTEST_PX]
    angles = [angle for _, sides, angle in boxes if ELONGATED * (min(sides) + 1) < max(sides) < max(grey.shape) / 6]
    return len(angles) if angles and abs(np.exp(4j * np.radians(angles)).mean()) < ALIGNED else 0
