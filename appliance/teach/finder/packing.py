"""Convolutions that treat several pixels of a row as one.

With few channels, an int8 convolution spends its time on stepping from pixel to pixel. With the channels last, a
reshape makes one pixel of several for nothing. Weights are (outputs, inputs, height, width).
"""

import numpy as np

from appliance.imaging.frame import Array

STEM_RUN, HEAD_RUN = 4, 8  # pixels of the input, and of the maps


def packed_stem(weights: Array) -> Array:
    """From 4 x 4 with a stride of 2 and a padding of 1. A run of the input gives two pixels."""
    outputs, inputs, height, width = weights.shape
    spread = np.zeros((2, outputs, inputs, height, 3 * STEM_RUN), weights.dtype)
    for pixel, start in enumerate((STEM_RUN - 1, STEM_RUN + 1)):
        spread[pixel, ..., start : start + width] = weights
    runs = spread.reshape(2 * outputs, inputs, height, 3, STEM_RUN)
    return runs.transpose(0, 4, 1, 2, 3).reshape(2 * outputs, STEM_RUN * inputs, height, 3)


def unpacked_stem(packed: Array) -> Array:
    first = packed[: len(packed) // 2]
    runs = first.reshape(len(first), STEM_RUN, -1, *packed.shape[2:]).transpose(0, 2, 3, 4, 1)
    return runs.reshape(*runs.shape[:3], -1)[..., STEM_RUN - 1 : STEM_RUN + 3]


def head_order(outputs: int, block: int) -> Array:
    """(maps * block, pixels, block): for a run of a head that gives `block` x `block` values, each one's output."""
    rows = np.arange(outputs).reshape(-1, 1, block)
    return np.repeat(rows, HEAD_RUN // block, axis=1)


def packed_head(weights: Array, block: int) -> Array:
    """From 1 x 1. It gives a run of each row of each map."""
    order = head_order(len(weights), block)
    own_pixel = np.eye(order.shape[1], dtype=weights.dtype)[:, None, :, None]
    packed: Array = (weights[order, None, :, 0, 0] * own_pixel).reshape(order.size, -1, 1, 1)
    return packed


def unpacked_head(packed: Array, block: int) -> Array:
    return first_pixel(packed, block)[:, : packed.shape[1] * block // HEAD_RUN]


def first_pixel(packed: Array, block: int) -> Array:
    """Of a packed head's outputs, those of a run's first pixel."""
    return packed.reshape(-1, HEAD_RUN // block, block, *packed.shape[1:])[:, 0].reshape(-1, *packed.shape[1:])
