"""The size and shape of one object, from its mask."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from appliance.imaging.frame import Array


class Shape(NamedTuple):
    """In pixels. `length` and `width` are the axes of the ellipse with the same second moments.

    `centre` is (x, y) in the mask, where pixel 0 spans 0 to 1. `angle` is the long axis's, in radians from x towards y.
    """

    area: float
    perimeter: float
    length: float
    width: float
    angle: float
    centre: tuple[float, float]
    solidity: float

    @property
    def diameter(self) -> float:
        return 2 * math.sqrt(self.area / math.pi)

    @property
    def eccentricity(self) -> float:
        return math.sqrt(1 - (self.width / self.length) ** 2)

    @property
    def roundness(self) -> float:
        return min(1.0, 4 * math.pi * self.area / self.perimeter**2)


def shape_of(mask: Array) -> Shape:
    """`mask` is boolean and not empty. Perimeter and solidity are those of its largest piece."""
    pixels = np.ascontiguousarray(mask).view(np.uint8)
    moments = cv2.moments(pixels, binaryImage=True)
    area = moments["m00"]
    across, down = moments["mu20"] / area + 1 / 12, moments["mu02"] / area + 1 / 12  # a pixel has its own spread
    both = moments["mu11"] / area
    spread = math.hypot(across - down, 2 * both)
    contour = max(cv2.findContours(pixels, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=len)
    hull_area = cv2.contourArea(cv2.convexHull(contour))
    return Shape(
        area=area,
        # A chain of steps is 5.5% longer than the curve (Kulpa 1977), and runs half a pixel inside the edge.
        perimeter=0.948 * cv2.arcLength(contour, closed=True) + math.pi,
        length=math.sqrt(8 * (across + down + spread)),
        width=math.sqrt(8 * (across + down - spread)),
        angle=math.atan2(2 * both, across - down) / 2,
        centre=(moments["m10"] / area + 0.5, moments["m01"] / area + 0.5),
        solidity=cv2.contourArea(contour) / hull_area if hull_area else 1.0,
    )
