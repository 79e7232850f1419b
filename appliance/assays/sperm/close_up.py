"""A head turned to point up, at one size, and freed of the background's tint and the stain's colour and depth."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from appliance.assays.sperm.head import Head
from appliance.assays.sperm.parts import MIDPIECE
from appliance.assays.sperm.points import corner_of, window_around
from appliance.imaging.frame import Array

HEIGHT, WIDTH = 64, 48
HEAD_SIZE = 22  # the root of the head's area
_LUMA = np.array([0.2, 0.7, 0.1], np.float32)  # sperm stains absorb mostly green
_GROUND = 0.75  # the quantile of the surroundings that is bare glass


@dataclass(frozen=True)
class CloseUp:
    """Float32 planes of `HEIGHT` by `WIDTH`. `stain` is 0 on bare glass and 1 in the head's dark part.

    `head` and `explained` run from 0 to 1; the latter marks all heads, midpieces and tails.
    `contrast` is the share of the light that the head's dark part absorbs.
    """

    stain: Array
    head: Array
    explained: Array
    contrast: float


def close_up(pixels: Array, ids: Array, parts: Array, head: Head) -> CloseUp:
    step = math.sqrt(head.shape.area) / HEAD_SIZE
    window = window_around(head.centre, math.ceil(step * math.hypot(HEIGHT, WIDTH) / 2))
    down, across = -head.front * step, 1j * head.front * step
    corner = head.centre - corner_of(window) - across * (WIDTH - 1) / 2 - down * (HEIGHT - 1) / 2
    matrix = np.array([[across.real, down.real, corner.real], [across.imag, down.imag, corner.imag]])

    def upright(plane: Array) -> Array:
        plane = plane.astype(np.float32)
        if step > 1.5:
            plane = cv2.blur(plane, (2 * round(step / 2 - 0.25) + 1,) * 2)
        return cv2.warpAffine(plane, matrix, (WIDTH, HEIGHT), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)

    inside = upright(ids[window] == head.number)
    absorbed = upright(absorbance(pixels[window]))
    in_head = np.sort(absorbed[inside >= inside.max() / 2])
    contrast = float(in_head[int(0.85 * len(in_head))])
    explained = upright((ids[window] > 0) | (parts[window] >= MIDPIECE))
    return CloseUp(absorbed / max(contrast, 0.02), inside, explained, contrast)


def ground_of(channels: Array) -> Array:
    """The bare glass in each channel, at least 1."""
    stride = max(1, min(channels.shape[:2]) // 20)
    sample = np.sort(channels[::stride, ::stride].reshape(-1, channels.shape[2]), axis=0, kind="stable")
    ground: Array = np.maximum(sample[int(_GROUND * len(sample))], 1)
    return ground


def absorbance(pixels: Array) -> Array:
    """The share of the light that is absorbed. Each channel is held against its own ground, which removes any tint."""
    channels = pixels.reshape(*pixels.shape[:2], -1)
    ground = ground_of(channels)
    weights = (_LUMA if channels.shape[2] == 3 else np.ones(1, np.float32)) / ground
    absorbed: Array = 1 - cv2.transform(channels.astype(np.float32), weights[None])
    return absorbed
