"""K, T and W (the paper's section 5), and whether a field is smooth or rough (section 4.2)."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from appliance.assays.hep2.paper.enhancement import subtract_background
from appliance.assays.hep2.paper.noise import with_detail
from appliance.imaging.frame import Array
from appliance.vision.binary import fill_holes, typical_half_width

_FIRST_KERNEL = 301  # pixels, while K is unknown
_LEAST_HALF_WIDTH = 4
_DIAMETER_IN_HALF_WIDTHS = 2.2  # nuclei are oval


@dataclass(frozen=True)
class Parameters:
    """`diameter` is the paper's dAVG, in pixels."""

    diameter: float

    @classmethod
    def measured(cls, levels: Array, detail: Array) -> "Parameters | None":
        """From Otsu's regions in the field itself, with the brightest spots capped so that they show whole cells."""
        enhanced = cv2.GaussianBlur(subtract_background(levels, _FIRST_KERNEL), (0, 0), 4)
        lit = enhanced[enhanced > 1]
        if not len(lit):
            return None
        regions = with_detail(cv2.connectedComponents(otsu_foreground(enhanced, np.median(lit)))[1], detail)
        half_width = typical_half_width(fill_holes((regions > 0).astype(np.uint8)), _LEAST_HALF_WIDTH)
        return cls(_DIAMETER_IN_HALF_WIDTHS * half_width) if half_width else None

    @property
    def kernel(self) -> int:
        """K."""
        return round(3 * self.diameter) | 1

    @property
    def area(self) -> float:
        return math.pi * self.diameter**2 / 4

    @property
    def least_smooth_area(self) -> float:
        """T. The paper's average is well below a cell's area, as it takes in the many specks of rough fields."""
        return self.area / 4

    @property
    def window(self) -> int:
        """W."""
        return round(self.diameter)


def otsu_foreground(image: Array, cap: float) -> Array:
    eight_bit = cv2.convertScaleAbs(image, alpha=255 / max(float(cap), 1e-6))
    return cv2.threshold(eight_bit, 0, 1, cv2.THRESH_OTSU)[1]


def is_smooth(enhanced: Array, parameters: Parameters) -> bool:
    """In a rough field, the bright regions are only bits of cells."""
    lit = enhanced[enhanced >= min(1, enhanced.max())]
    foreground = otsu_foreground(enhanced, np.quantile(lit, 0.99))  # one bright speck must not decide
    return bool(foreground.sum() >= parameters.least_smooth_area * (cv2.connectedComponents(foreground)[0] - 1))
