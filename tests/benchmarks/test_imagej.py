"""The peer's macro does what its settings say."""

import cv2
import numpy as np
import pytest

from benchmarks.bench import UnavailableError
from benchmarks.imagej.running import Recipe, warm_imagej


def test_imagej_parts_touching_cells_and_leaves_out_a_speck_and_a_rod():
    pixels = np.full((120, 160, 3), 200, np.uint8)
    for centre, radius in (((40, 40), 15), ((67, 40), 15), ((120, 30), 4)):
        cv2.circle(pixels, centre, radius, (40, 200, 200), cv2.FILLED)
    pixels[90:96, 20:140, 0] = 40
    recipe = Recipe(channel="red", blur=0, objects="dark", least_area=100, least_circularity=0.5)
    try:
        with warm_imagej() as imagej:
            found = imagej.find(pixels, recipe, outlines=True)
    except UnavailableError as problem:
        if "needs Debian" not in str(problem):
            raise
        pytest.skip(str(problem))
    assert [each.centre for each in found.objects] == [pytest.approx(xy, abs=2) for xy in ((40, 40), (67, 40))]
    assert found.ids[40, [40, 67]].tolist() == [1, 2]
