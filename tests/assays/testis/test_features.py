"""Texture, and the elongated spermatids' filter and directions."""

import cv2
import numpy as np
import pytest
from skimage.feature import graycomatrix, graycoprops

from appliance.assays.testis.elongated import find_heads, orientation_statistics
from appliance.assays.testis.germ_net import Tissue
from appliance.assays.testis.haralick import LEVELS, STATISTICS, co_occurrences, haralick


@pytest.mark.parametrize("seed", range(3))
def test_each_objects_texture_is_what_scikit_image_finds(seed):
    levels = np.sort(np.random.default_rng(seed).integers(LEVELS, size=(20, 30)), axis=0)
    ids = np.repeat([1, 0, 2], 10)[None].repeat(20, axis=0)
    ours = dict(zip(STATISTICS, haralick(co_occurrences(levels, ids))[1], strict=True))
    matrix = graycomatrix(levels[:, 20:], [1], [0, np.pi / 2], LEVELS, symmetric=True).sum(axis=3, keepdims=True)
    for name in ("contrast", "correlation", "homogeneity"):
        assert ours[name] == pytest.approx(graycoprops(matrix, name).item())
    assert ours["energy"] == pytest.approx(graycoprops(matrix, "ASM").item())


@pytest.mark.parametrize("degrees", [0, 30, 80, 135])
def test_the_filter_finds_a_head_and_its_direction_and_passes_over_an_edge(degrees):
    stain = np.zeros((60, 90), np.float32)
    cv2.ellipse(stain, ((25, 30), (16, 2), degrees), 1, -1)
    stain[:, 60:] = 0.25
    centres, angles = find_heads(Tissue(cv2.GaussianBlur(stain, (0, 0), 1), None, None, None, 255, None, None))
    assert centres.tolist() == [pytest.approx([25, 30], abs=1)]
    assert abs(np.sin(angles[0] - np.radians(degrees))) < 0.1


def test_orientation_entropy_grows_with_disorder_and_not_with_a_turn_of_the_slide():
    rng = np.random.default_rng(0)
    centres, scatter = rng.uniform(0, 100, (80, 2)), rng.normal(size=80)

    def entropy(angles):
        return orientation_statistics(centres, angles)[:, STATISTICS.index("entropy")].mean()

    assert 0 == entropy(0 * scatter) < entropy(0.2 * scatter) < entropy(scatter)
    assert entropy(0.2 * scatter + 1) == pytest.approx(entropy(0.2 * scatter))
