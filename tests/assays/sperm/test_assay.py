"""The whole assay, from pixels, with the shipped models."""

import cv2
import numpy as np
import pytest

from appliance.assays.sperm.assay import SPERM
from appliance.evaluation.dataset import read_dataset
from appliance.imaging.frame import Frame
from appliance.imaging.reading import open_image
from appliance.pipeline import Analyser
from tests.assays.sperm.smears import UM_PER_PX, Smear

METHODS = pytest.mark.parametrize("method", SPERM.methods)
SHARES = [each.key for each in SPERM.quantities if each.kind == "share"]


def reported(pixels, method="net", um_per_px=None, **settings):
    result = Analyser(SPERM, method, settings, um_per_px).analyse(Frame(pixels), "smear.png")
    assert result.error is None
    return result.report


def pictures(folder, every=1):
    return [
        (open_image(each.path.read_bytes()).frame(0).pixels, each.label)
        for each in read_dataset(folder, "val")[::every]
    ]


@METHODS
def test_drawn_heads_are_found_and_classed(method):
    smear = Smear().cell(150, 90, -10).cell(330, 80, 5, length=46, width=20).cell(500, 100, 10)
    report = reported(smear.pixels(), method, UM_PER_PX)
    heads = sorted((each for each in report.objects if each.counted), key=lambda each: each.x)
    assert [each.label == "normal" for each in heads] == [True, False, True]
    assert report.summary["normal_heads"] == pytest.approx(2 / 3)


@METHODS
@pytest.mark.parametrize("crop", [False, True])
def test_a_blank_field_has_no_cells(method, crop):
    glass = np.random.default_rng(0).normal(210, 2, (240, 320, 3)).astype(np.uint8)
    summary = reported(glass, method, 0.2, crop=crop).summary
    assert (summary["count"], summary["label"], summary["normal_heads"]) == (0, None, None)


@METHODS
def test_round_dark_cells_give_no_morphology(method):
    picture = np.full((300, 400, 3), 215, np.uint8)
    for x, y in np.ndindex(4, 3):
        cv2.circle(picture, (50 + 100 * x, 50 + 100 * y), 10 + x, (110, 60, 140), -1)
    summary = reported(cv2.GaussianBlur(picture, (0, 0), 1), method, 0.2).summary
    assert {summary[key] for key in SHARES} == {None}


@pytest.mark.parametrize(
    "name", ["chromatin-liquid-fields", "hemocytometer-trypan-insect", "histology-nuinsseg-spleen"]
)
def test_other_slides_give_no_morphology(shared_data, name):
    pixels, _ = pictures(shared_data / name, every=100)[0]
    summary = reported(pixels).summary
    assert {summary[key] for key in SHARES} == {None}


def test_real_heads_get_their_class_under_any_tint(shared_data):
    crops = pictures(shared_data / "sperm-hushem")

    def classes(tint):
        retinted = [
            (pixels / np.median(pixels, axis=(0, 1)) * tint).clip(0, 255).astype(np.uint8) for pixels, _ in crops
        ]
        return np.array([reported(pixels, crop=True).summary["label"] for pixels in retinted])

    salmon, green = classes((235, 150, 155)), classes((160, 215, 185))
    assert np.mean(salmon == [label for _, label in crops]) > 0.8
    assert np.count_nonzero(salmon != green) <= 1  # rounding to 8 bits can tip a head on the border of two classes
