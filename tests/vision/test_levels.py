"""A network's input as levels, and quick quantiles."""

import numpy as np
import pytest

from appliance.vision.density import density_curves
from appliance.vision.levels import ZERO, as_levels
from appliance.vision.maps import predict
from appliance.vision.medians import quantiles
from appliance.vision.network import shipped_network


def test_values_beyond_the_levels_are_clipped_and_never_wrap_round():
    levels = as_levels(np.array([[[-99, -1, 0, 1, 99]]], np.float32), 0.1)
    assert levels.ravel().tolist() == [0, ZERO - 10, ZERO, ZERO + 10, 255]


@pytest.mark.parametrize("shape", [(30, 50), (70, 90, 3), (64, 96, 3)])
def test_curves_lead_to_the_same_maps_as_floats_do(shape):
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    curves, network = density_curves(np.array([240, 220, 200])), shipped_network("chromatin-net")
    assert np.array_equal(predict(pixels, curves, network), predict(pixels, lambda part: curves(part), network))


@pytest.mark.parametrize("kind", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("length", [1, 2, 101])
def test_quantiles_are_numpys(kind, length):
    values, shares = np.random.default_rng(length).integers(0, 256, (3, length)).astype(kind), [0, 0.33, 0.5, 1]
    assert quantiles(values, shares) == pytest.approx(np.quantile(values, shares, axis=1).T)
