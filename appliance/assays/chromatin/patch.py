"""One nucleus with a little of its surroundings, and whether it can show granules."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from appliance.imaging.frame import Array
from appliance.vision.binary import depth_in
from appliance.vision.detail import blur_in, blur_of_outline, coarse_noise_in, noise_in, repeats_in

TOO_SMALL, TOO_BLURRED = "too small to resolve granules", "too blurred to resolve granules"
TOO_DARK, TOO_NOISY = "too dark to show granules", "too noisy to show granules"
NOT_STAINED = "paler than its surroundings, unlike a stained nucleus"
SMALLEST_DIAMETER = 26  # in pixels

_THINNEST = 6  # pixels from the rim to the middle
_DARKEST, _ROUNDING_NOISE = 0.03, 0.001  # of white
_NOISIEST = 0.15
_PALEST = 1.15  # of the surroundings
# In Herlev's train split 99% of nuclei have under 1.7 pixels of blur, and enlarged or defocused pictures have more.
# There a nucleus must be twice as many blurs across.
_BLUR_IN_FOCUS, _BLURS_ACROSS = 1.6, 18
# A picture without grain has been interpolated or smoothed, and its thin lines can make it seem sharp.
_LEAST_GRAIN = 0.0018  # of white
_BLURS_ACROSS_IN_DOUBT = 45


def grey_of(pixels: Array) -> Array:
    values = pixels.astype(np.float32)  # first, so that the grey is not rounded a second time
    return cv2.cvtColor(values, cv2.COLOR_RGB2GRAY) if values.ndim == 3 else values


@dataclass(frozen=True)
class Patch:
    """`grey` is float32, and `white` the picture's brightest part. `diameter` is that of a disc of the mask's area.

    `cut_out` is the picture's own pixels over twice the nucleus's width, as a person would crop it.
    """

    grey: Array
    mask: Array
    diameter: float
    white: float
    cut_out: Array

    @cached_property
    def depth(self) -> Array:
        return depth_in(self.mask)

    @cached_property
    def core(self) -> Array:
        """Without the rim, into which the surroundings' light is blurred."""
        return self.depth > 0.16 * float(self.depth.max())

    @cached_property
    def brightness(self) -> float:
        return float(self.grey[self.core].mean())

    @cached_property
    def grain(self) -> float:
        return noise_in(self.grey, self.mask)

    @cached_property
    def noise(self) -> float:
        """As a share of the brightness. Where pixels are fine, what is far finer than any granule is noise too."""
        coarse = coarse_noise_in(self.grey, max((self.diameter - 40) / 50, 0.3))
        return max(self.grain, coarse, _ROUNDING_NOISE * self.white) / self.brightness

    @cached_property
    def _outside(self) -> Array:
        return cv2.distanceTransform((~self.mask).view("u1"), cv2.DIST_L2, cv2.DIST_MASK_3)

    @cached_property
    def softness(self) -> float:
        """The blur that all its detail suggests. Crisp granules bring it below `blur`, and show that they resolve."""
        return blur_in(self.grey, self._outside <= 0.12 * self.diameter, self.grain, max(1, self.diameter / 50))

    @cached_property
    def blur(self) -> float:
        """That of its edge, which granules do not sway."""
        band = self._outside + self.depth <= max(0.06 * self.diameter, 2)
        blur = blur_of_outline(self.grey, band, max(1, self.diameter / 120)) if band.any() else math.inf
        return blur if blur < self.diameter / 4 else self.softness

    def hindrance(self) -> str | None:
        """Why granules cannot be seen here, if so."""
        if self.diameter < SMALLEST_DIAMETER or self.depth.max() < _THINNEST:
            return TOO_SMALL
        if self.brightness < _DARKEST * self.white:
            return TOO_DARK
        if not self.mask.all() and self.brightness > _PALEST * float(self.grey[~self.mask].mean()):
            return NOT_STAINED
        repeats = math.sqrt(repeats_in(self.grey) * repeats_in(self.grey.T))
        if repeats > 1.9 and self.diameter / repeats < SMALLEST_DIAMETER:
            return TOO_SMALL
        if self.grain < _LEAST_GRAIN * self.white:
            return TOO_BLURRED if self.diameter < _BLURS_ACROSS_IN_DOUBT * max(self.softness, _BLUR_IN_FOCUS) else None
        allowed = max(min(_BLUR_IN_FOCUS, self.diameter / _BLURS_ACROSS), self.diameter / (2 * _BLURS_ACROSS))
        return TOO_BLURRED if self.softness > allowed else None

    def doubt_of_none(self) -> str | None:
        """Why finding no granule here would not mean that there is none, if so."""
        if self.softness > self.diameter / _BLURS_ACROSS_IN_DOUBT:
            return TOO_BLURRED
        return TOO_NOISY if self.noise > _NOISIEST else None
