"""Algorithm 3: which way a head points."""

import math

import cv2
import numpy as np

from appliance.imaging.frame import Array
from appliance.vision.shape import shape_of


def pointing_direction(head: Array) -> float:
    """In radians from x towards y. The front is the third of the outline that keeps closer to the fitted ellipse."""
    shape = shape_of(head > 0)
    contours, _ = cv2.findContours(head, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    x, y = (np.concatenate(contours)[:, 0] + 0.5 - shape.centre).T
    turned = (x + 1j * y) * np.exp(-1j * shape.angle)
    along = turned.real
    # The ellipse's radius towards each of the outline's pixels, which lie half a pixel inside the edge.
    bearing = np.angle(turned)
    radius = 1 / np.hypot(np.cos(bearing) / (shape.length / 2 - 0.5), np.sin(bearing) / (shape.width / 2 - 0.5))
    misfit = (np.abs(turned) - radius) ** 2
    third = np.ptp(along) / 3
    ahead, behind = misfit[along >= along.max() - third].mean(), misfit[along <= along.min() + third].mean()
    return shape.angle if ahead <= behind else shape.angle + math.pi
