"""Simulated nuclei, measured inside their true outlines."""

from functools import cache

import numpy as np

from appliance.assays.chromatin import paper, steady
from appliance.assays.chromatin.assay import CHROMATIN
from appliance.assays.chromatin.measuring import measure_nuclei
from appliance.assays.chromatin.settings import ChromatinSettings
from appliance.imaging.frame import Frame, PixelSize
from appliance.simulation.chromatin import Specimen, planted_nucleus
from appliance.vision.outlines import Outlines

SETTINGS = ChromatinSettings()


@cache
def nucleus(seed=0, **specimen):
    return planted_nucleus(Specimen(**specimen), seed)


def findings_of(pixels, ids, *, method="net", crop=False, leukocytes=()):
    outlines = Outlines.of_mask(ids.astype(int))
    is_leukocyte = np.isin(np.arange(1, len(outlines) + 1), leukocytes)
    finder = {"net": steady, "paper": paper}[method].find_granules
    return measure_nuclei(Frame(pixels), outlines, is_leukocyte, method=method, find_granules=finder, crop=crop)


def report_of(findings, um_per_px=None):
    return CHROMATIN.report(findings, SETTINGS, um_per_px and PixelSize(um_per_px, "user"))


def measures_of(pixels, mask, um_per_px=None, **how):
    return report_of(findings_of(pixels, mask, **how), um_per_px).objects[0].measures


def in_a_row(nuclei):
    """The picture and the id mask."""
    return np.hstack([each.pixels for each in nuclei]), np.hstack([each.mask * n for n, each in enumerate(nuclei, 1)])


def with_tiny_nuclei(measured, tiny):
    """A field's findings, in which `tiny` more nuclei are too small to resolve granules."""
    pixels, ids = in_a_row([nucleus(granules=30, um_per_px=0.1)] * (measured + 1))
    ids[ids > measured] = 0
    for number in range(1, tiny + 1):
        ids[20 * number - 15 : 20 * number + 3, -40:-22] = measured + number
    return findings_of(pixels, ids)
