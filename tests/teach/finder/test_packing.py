"""Packed convolutions give what the plain ones do."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from appliance.teach.finder.packing import HEAD_RUN, STEM_RUN, packed_head, packed_stem, unpacked_head, unpacked_stem


def convolved(pixels, weights, strides):
    windows = sliding_window_view(np.pad(pixels, [(1, 1), (1, 1), (0, 0)]), weights.shape[2:], (0, 1))
    return np.einsum("yxihw,oihw->yxo", windows[:: strides[0], :: strides[1]], weights)


@pytest.mark.parametrize("channels", [1, 2, 3])
def test_a_packed_stem_gives_the_same_pixels_and_unpacks(channels):
    rng = np.random.default_rng(channels)
    weights, pixels = rng.integers(-64, 64, (5, channels, 4, 4)), rng.integers(-96, 160, (8, 16, channels))
    pairs = convolved(pixels.reshape(8, -1, STEM_RUN * channels), packed_stem(weights), (2, 1))
    assert np.array_equal(pairs.reshape(4, 8, 5), convolved(pixels, weights, (2, 2)))
    assert np.array_equal(unpacked_stem(packed_stem(weights)), weights)


@pytest.mark.parametrize("block", [1, 2])
def test_a_packed_head_gives_a_run_of_each_row_of_each_map_and_unpacks(block):
    rng = np.random.default_rng(block)
    weights, pixels = rng.integers(-64, 64, (3 * block**2, 6, 1, 1)), rng.integers(0, 256, (HEAD_RUN // block, 6))
    plain = (pixels @ weights[:, :, 0, 0].T).reshape(-1, 3, block, block)
    assert np.array_equal(packed_head(weights, block)[:, :, 0, 0] @ pixels.ravel(), plain.transpose(1, 2, 0, 3).ravel())
    assert np.array_equal(unpacked_head(packed_head(weights, block), block), weights)
