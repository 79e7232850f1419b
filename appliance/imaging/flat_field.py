"""Evens out the light and removes dust that does not move with the stage."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import cv2
import numpy as np

from appliance.errors import RefusalError
from appliance.imaging.exposure import measure_exposure
from appliance.imaging.frame import Array, Frame

LEVEL = 250  # of the reference where it is brightest
UNLIT = 0.3  # of LEVEL; beyond an eyepiece's field there is nothing to correct
SMOOTH_SIDE = 128
DUST = 0.85  # of the light around it; fainter specks are just divided out
BRIGHT_MARK = 1.15
MOST_DUST = 0.005  # of the picture: cells behind dust are lost, so this bounds the error


class FlatField:
    """`reference` is uint8, in the frames' shape, and is all that needs keeping: a PNG file holds it."""

    def __init__(self, reference: Array) -> None:
        self.reference = reference
        grey = cv2.cvtColor(reference, cv2.COLOR_RGB2GRAY) if reference.ndim == 3 else reference
        small = cv2.resize(grey, (SMOOTH_SIDE, SMOOTH_SIDE), interpolation=cv2.INTER_AREA)
        around = cv2.resize(cv2.medianBlur(small, 9), grey.shape[::-1])
        # Well inside, as the edge of an eyepiece's field is no speck.
        inner = cv2.erode((cv2.medianBlur(small, 9) > UNLIT * LEVEL).astype(np.uint8), np.ones((5, 5), np.uint8))
        is_lit = cv2.resize(inner, grey.shape[::-1], interpolation=cv2.INTER_NEAREST).astype(bool)
        smooth = cv2.blur(grey, (3, 3))
        specks = is_lit & ((smooth < DUST * around) | (smooth > BRIGHT_MARK * around))
        self.dust: Array = cv2.dilate(specks.astype(np.uint8), np.ones((3, 3), np.uint8)).astype(bool)
        self.dust_share = float(self.dust.sum() / max(is_lit.sum(), 1))
        self._specks = np.nonzero(self.dust)
        self._lit_samples = tuple(16 * index for index in np.nonzero(is_lit[::16, ::16]))
        self._divisor = np.maximum(reference, 1)
        self._divisor[around <= UNLIT * LEVEL] = LEVEL

    @classmethod
    def measure(cls, frames: Sequence[Frame]) -> Self:
        """From frames of an empty field. If the stage moves meanwhile, what lies on the slide drops out."""
        if len({frame.pixels.shape for frame in frames}) != 1:
            raise RefusalError("A flat field needs at least one frame, and all of one size.")
        if warning := measure_exposure(frames[0].pixels).warning:
            raise RefusalError(warning)
        stack = np.stack([frame.pixels for frame in frames])
        stack.partition(middle := len(frames) // 2, axis=0)
        typical = stack[middle].astype(np.float32)
        # Each channel by itself, so that the correction keeps the lamp's and the dye's colour.
        brightest = np.maximum(np.quantile(typical[::8, ::8], 0.99, axis=(0, 1)), 1)
        flat = cls(cv2.convertScaleAbs(typical * (LEVEL / brightest).astype(np.float32)))
        if flat.dust_share > MOST_DUST or len(flat._lit_samples[0]) == 0:
            raise RefusalError(
                f"The field is not empty: marks cover {flat.dust_share:.1%} of it. "
                "Show clean glass with no ruling and no cells, or clean the camera."
            )
        return flat

    def correct(self, frame: Frame) -> Frame:
        if frame.pixels.shape != self.reference.shape:
            raise RefusalError("The flat field was taken at another picture size or colour. Take it again.")
        depth = cv2.CV_8U if frame.pixels.dtype == np.uint8 else cv2.CV_16U
        pixels = cv2.divide(frame.pixels, self._divisor, scale=LEVEL, dtype=depth)
        pixels[self._specks] = np.median(pixels[self._lit_samples], axis=0)
        return replace(frame, pixels=pixels)
