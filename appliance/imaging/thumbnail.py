"""Small copies of a picture, made quickly enough to keep up with a camera."""

import cv2
import numpy as np

from appliance.imaging.frame import Array


def shrink(image: Array, size: tuple[int, int]) -> Array:
    """Resize to (width, height). Halving, then one bilinear step, is several times faster than area averaging."""
    while image.shape[1] >= 1.7 * size[0] and image.shape[0] >= 1.7 * size[1]:
        # At exactly a half, bilinear sampling is the mean of four pixels.
        image = cv2.resize(image, ((image.shape[1] + 1) // 2, (image.shape[0] + 1) // 2))
    return image if image.shape[1::-1] == size else cv2.resize(image, size)


def halved_grey(pixels: Array, longest: int) -> tuple[Array, int]:
    """Grey and halved until no side exceeds `longest`, and how many of the picture's pixels span one of its own."""
    grey, grain = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 else pixels, 1
    while max(grey.shape) > longest and min(grey.shape) > 1:
        height, width = grey.shape[0] // 2, grey.shape[1] // 2
        grey = cv2.resize(grey[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
        grain *= 2
    return np.ascontiguousarray(grey), grain
