"""Drawn nuclei of known size and brightness, through the shipped network."""

import json
import math

import cv2
import numpy as np
import pytest

from appliance.assays.nuclei.assay import NUCLEI
from appliance.assays.nuclei.channel import nuclear_channel
from appliance.assays.nuclei.measuring import findings_of
from appliance.imaging.frame import Frame, PixelSize
from appliance.pipeline import Analyser
from appliance.pipeline.review import Add, Remove, replay
from appliance.vision.outlines import Outlines

WHOLE = [(50, 60), (120, 50), (200, 70), (70, 140), (150, 130), (110, 205), (195, 190)]
CUT = [(3, 200), (252, 130), (40, 253)]
RADIUS = 13


def ids_of(centres=WHOLE + CUT, radius=RADIUS):
    ids = np.zeros((256, 256), np.int32)
    for number, centre in enumerate(centres, start=1):
        cv2.circle(ids, centre, radius, number, -1)
    return ids


def stain(level, ids=None, seed=0):
    lit = cv2.GaussianBlur(((ids_of() if ids is None else ids) > 0) * float(level), (0, 0), 0.8)
    return np.clip(np.rint(lit + np.random.default_rng(seed).normal(10, 1.5, lit.shape)), 0, 255).astype(np.uint8)


def analysed(pixels, um_per_px=None, **settings):
    return Analyser(NUCLEI, None, settings, um_per_px).analyse(Frame(pixels), "field")


def summary_of(centres, level, um_per_px=0.5):
    ids = ids_of(centres)
    findings = findings_of({"grey": np.where(ids, level, 10).astype(np.uint8)}, "grey", Outlines.of_mask(ids))
    return NUCLEI.report(findings, NUCLEI.settings(), um_per_px and PixelSize(um_per_px, "user")).summary


@pytest.mark.parametrize(("border", "count"), [("all", 10), ("top-left", 8), ("whole", 7)])
def test_the_border_rule_sets_the_count_and_only_whole_nuclei_are_measured(border, count):
    result = analysed(stain(120), 0.5, border=border)
    assert (result.summary["count"], result.summary["measured"], len(result.objects)) == (count, 7, 10)
    assert result.summary["area_um2"] == pytest.approx(math.pi * (RADIUS / 2) ** 2, rel=0.15)
    assert result.summary["roundness"] > 0.9
    assert json.dumps(result.to_record(), allow_nan=False)


def test_each_channel_is_measured_in_the_nuclear_channel_s_outlines():
    cytoplasm = ids_of(radius=30)
    summary = analysed(np.dstack([stain(0), stain(200, cytoplasm, 1), stain(50, seed=2)])).summary
    assert (summary["channel"], summary["count"], summary["intensity_grey"]) == ("blue", 10, None)
    assert [summary[f"intensity_{name}"] for name in ("red", "green", "blue")] == pytest.approx([0, 200, 48], abs=4)


def test_intensities_are_raw_in_a_deep_file():
    shallow, deep = analysed(stain(120)).summary, analysed(stain(120).astype(np.uint16) * 16 + 900).summary
    assert deep["intensity_grey"] == pytest.approx(16 * shallow["intensity_grey"], rel=0.01)
    assert deep["background_grey"] == 900 + 16 * 10


@pytest.mark.parametrize(
    ("levels", "wanted", "channel"),
    [
        ((0, 150, 0), "auto", "green"),
        ((150, 0, 0), "auto", "red"),
        ((0, 200, 20), "auto", "green"),
        ((150, 150, 100), "auto", "blue"),
        ((0, 150, 150), "red", "red"),
    ],
)
def test_the_nuclear_channel_is_found_despite_a_white_scale_bar(levels, wanted, channel):
    planes = [cv2.rectangle(stain(level, seed=n), (10, 8), (90, 16), 255, -1) for n, level in enumerate(levels)]
    assert nuclear_channel(dict(zip(("red", "green", "blue"), planes, strict=True)), wanted) == channel


@pytest.mark.parametrize(("shape", "level"), [((256, 256), 10), ((200, 300, 3), 128), ((1, 1), 10), ((2, 50, 3), 10)])
def test_noise_has_no_nuclei(shape, level):
    summary = analysed(np.random.default_rng(0).poisson(level, shape).astype(np.uint8)).summary
    assert (summary["count"], summary["area_px"]) == (0, None)


@pytest.mark.parametrize("gain", [np.uint8(1), np.uint16(16)])
def test_a_bright_field_picture_is_refused(gain):
    result = analysed((230 - stain(120)) * gain)
    assert (result.status, "bright-field" in result.error) == ("refused", True)


def test_saturated_nuclei_are_counted_but_give_no_mean_intensity():
    result = analysed(stain(260, ids_of(WHOLE)))
    assert (result.summary["count"], result.summary["intensity_grey"]) == (7, None)
    assert "saturated" in result.warnings[0]


def test_an_added_nucleus_counts_but_is_not_measured():
    findings = findings_of({"grey": stain(120)}, "grey", Outlines.of_mask(ids_of(WHOLE)))
    edits = [Remove(kind="remove", object_id=1), Add(kind="add", x=1, y=1, label="nucleus")]
    summary = NUCLEI.report(replay(findings, edits)[0], NUCLEI.settings(border="whole"), None).summary
    assert (summary["count"], summary["measured"]) == (7, 6)


def test_a_sample_s_means_are_over_all_its_nuclei():
    fields = [summary_of(WHOLE[:3], 50), summary_of(WHOLE[:1] + CUT, 130), summary_of([], 0)]
    summary = NUCLEI.pool(fields, NUCLEI.settings())
    assert (summary["count"], summary["measured"], summary["intensity_grey"]) == (7, 4, 60)


@pytest.mark.parametrize(("um_per_px", "has_um"), [(0.25, True), (None, False)])
def test_sizes_in_unlike_pixels_are_not_pooled(um_per_px, has_um):
    summary = NUCLEI.pool([summary_of(WHOLE, 50), summary_of(WHOLE, 50, um_per_px)], NUCLEI.settings())
    assert (summary["area_px"], summary["area_um2"] is not None) == (None, has_um)
