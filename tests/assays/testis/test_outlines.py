"""Which outlines are cut, and which are doubted."""

import cv2
import numpy as np
import pytest

from appliance.assays.findings import FoundObject
from appliance.assays.testis.assay import TESTIS
from appliance.assays.testis.doubts import with_doubts
from appliance.assays.testis.edges import cut_tubules
from appliance.imaging.frame import Frame, PixelSize
from appliance.pipeline import Analyser
from appliance.simulation.testis import Look, Section
from appliance.vision.outlines import Outlines


def outline(score, width=60, lumen=0.1, *, cut=False):
    measures = {"cut": cut, "diameter_px": width, "short_diameter_px": width, "lumen_share": lumen}
    return FoundObject(1, 0, 0, width, width, "unstaged", score, measures=measures)


def doubted(*outlines):
    return [each.measures["doubtful"] for each in with_doubts(outlines)]


def test_unsure_outlines_and_scraps_are_doubted_but_no_small_tubule_or_sliver():
    odd = outline(0.7), outline(0.99, 25, 0), outline(0.99, 25), outline(0.65, 10, 0, cut=True)
    assert doubted(*[outline(0.95)] * 5, *odd) == [False] * 5 + [True, True, False, False]


def test_among_mostly_unsure_outlines_only_the_surest_is_a_tubule():
    assert doubted(outline(1), outline(0.95), *[outline(0.7)] * 3) == [False] + [True] * 4


@pytest.mark.parametrize("radius", [15, 33, 300])
@pytest.mark.parametrize(
    ("glass", "left", "top", "is_cut"),
    [(240, 3.2, 0, False), (255, 3.2, 0, False), (255, 2.6, 0, True), (240, 2.1, 2.1, True)],
)
def test_an_unscanned_tile_cuts_a_tubule_and_white_glass_does_not(glass, radius, left, top, is_cut):
    ids = cv2.circle(np.zeros((4 * radius, 4 * radius), np.uint8), (2 * radius, 2 * radius), radius, 1, -1)
    ids[round(top * radius) :, round(left * radius) :] = 0
    pixels = np.full((*ids.shape, 3), glass, np.uint8)
    pixels[ids > 0] = 150
    pixels[round(top * radius) :, round(left * radius) :] = 255
    assert cut_tubules(Outlines.of_mask(ids), pixels, None) == [is_cut]
    assert cut_tubules(Outlines.of_mask(ids), pixels[..., 0].copy(), None) == [is_cut]


def test_a_section_counts_its_whole_tubules_and_nothing_else():
    section = Section(30, 3, seed=1, look=Look())
    box, edge = (0, 0, section.width, section.height), section.tubules[0].centre[0]
    pixels, truth = section.region(*box), section.truth(*box)[0]
    assert Analyser(TESTIS).analyse(Frame(pixels, PixelSize(3, "user")), "whole").summary["count"] == 30
    pixels[:, edge:] = 255
    result = Analyser(TESTIS).analyse(Frame(pixels, PixelSize(3, "user")), "half scanned")
    counted = [truth[round(each.centre[1]), round(each.centre[0])] for each in result.objects if each.counted]
    scanned = np.bincount(truth[:, :edge].ravel(), minlength=31) / np.bincount(truth.ravel())
    assert set(np.flatnonzero(scanned == 1)) <= set(counted)
    assert scanned[counted].min() > 0.9
