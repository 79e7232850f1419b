"""Noise, blur and texture of patches whose answers are known."""

import cv2
import numpy as np
import pytest

from appliance.vision.binary import depth_in
from appliance.vision.detail import blur_in, coarse_noise_in, noise_in, repeats_in, smoothed
from appliance.vision.texture import optical_density, texture_of

EVERYWHERE = np.ones((120, 120), bool)
NOISE = np.random.default_rng(0).normal(0, 3, (120, 120)).astype(np.float32)
DISC = cv2.circle(np.full((120, 120), 200, np.float32), (60, 60), 40, 90, -1)


def test_noise_is_measured_beside_an_edge_and_after_smoothing():
    assert noise_in(smoothed(DISC, 1.5) + NOISE, EVERYWHERE) == pytest.approx(3, rel=0.05)
    assert coarse_noise_in(smoothed(NOISE, 0.6), 2) == pytest.approx(3, rel=0.25)


@pytest.mark.parametrize("blur", [1.5, 3])
def test_blur_is_measured_through_noise(blur):
    assert blur_in(smoothed(DISC, blur) + NOISE, EVERYWHERE, 3, 2) == pytest.approx(blur, rel=0.15)


def test_noise_alone_is_not_sharp():
    assert blur_in(NOISE, EVERYWHERE, 3, 1) == np.inf


def test_repeated_rows_are_noticed():
    assert (repeats_in(NOISE), repeats_in(NOISE.repeat(3, axis=0))) == (1, 3)


def test_a_tenth_of_the_light_is_a_density_of_one_and_black_is_finite():
    assert optical_density(np.array([200, 20, 0.0]), 200) == pytest.approx([0, 1, 3])


def test_depth_ends_at_the_patchs_edge():
    assert depth_in(np.ones((5, 5), bool))[2].tolist() == [1, 2, 3, 2, 1]


def test_finer_texture_has_more_contrast_whatever_its_strength():
    fine, coarse = texture_of(NOISE, EVERYWHERE), texture_of(smoothed(NOISE, 3), EVERYWHERE)
    assert fine.contrast > 10 * coarse.contrast
    assert fine.homogeneity < coarse.homogeneity
    assert texture_of(5 * NOISE + 100, EVERYWHERE).entropy == pytest.approx(fine.entropy, rel=1e-3)
