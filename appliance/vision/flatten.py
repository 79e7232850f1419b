"""Divides a picture by its background, so that a network sees neither the lamp nor the white balance."""

import cv2
import numpy as np

from appliance.imaging.frame import Array
from appliance.imaging.thumbnail import shrink
from appliance.vision.levels import Curves

BACKGROUND = 128  # the level of the background in a flattened picture

# A flattened picture as networks take it.
# Steep near the background, so that faint cells and black ones are of like size to a network.
CONTRAST = Curves(np.tile(np.arcsinh((np.arange(256, dtype=np.float32) - BACKGROUND) / 12), (3, 1)))


class Background:
    """The slowly changing light of an 8-bit picture. `lit` masks the field of view, at any size."""

    def __init__(self, image: Array, lit: Array | None) -> None:
        step = max(8.0, max(image.shape[:2]) / 56)
        size = (max(1, round(image.shape[1] / step)), max(1, round(image.shape[0] / step)))
        thumbnail = shrink(image, size)
        self._lit = lit
        if lit is not None:
            thumbnail = _extend_outwards(thumbnail, cv2.resize(lit, size, interpolation=cv2.INTER_AREA) == 255)
        light = cv2.medianBlur(cv2.copyMakeBorder(thumbnail, 5, 5, 5, 5, cv2.BORDER_REFLECT_101), 11)[5:-5, 5:-5]
        self.colour = np.median(light.reshape(size[0] * size[1], -1), axis=0)
        # A dark field, or a channel that a filter blacks out, is lifted: dividing by it would only magnify noise.
        floor = max(0.3 * float(thumbnail.max()), 16.0)
        self._lift = tuple(np.maximum(floor - self.colour, 0).round().tolist())
        self._light = cv2.blur(self._lifted(light), (3, 3))

    def flatten(self, image: Array) -> Array:
        """`image`, the picture at any size, as RGB with the background and the unlit surround at BACKGROUND."""
        size = image.shape[1::-1]
        flat = cv2.divide(self._lifted(image), cv2.resize(self._light, size), scale=BACKGROUND)
        if self._lit is not None:
            flat = cv2.copyTo(flat, cv2.inRange(cv2.resize(self._lit, size), 250, 255), np.full_like(flat, BACKGROUND))
        return flat if flat.ndim == 3 else cv2.cvtColor(flat, cv2.COLOR_GRAY2RGB)

    def _lifted(self, image: Array) -> Array:
        return cv2.add(image, (*self._lift, 0, 0, 0)[:4]) if any(self._lift) else image


def _extend_outwards(thumbnail: Array, known: Array) -> Array:
    """Give each unknown pixel the value of the nearest known one."""
    if not known.any():
        return thumbnail
    _, nearest = cv2.distanceTransformWithLabels(
        (~known).astype(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    extended: Array = thumbnail[known][nearest.astype(int) - 1]
    return extended
