"""From pixels to patterns, with the shipped networks."""

import csv
import json

import cv2
import numpy as np
import pytest

from appliance.assays.hep2.assay import HEP2
from appliance.assays.hep2.labels import PATTERNS
from appliance.imaging.frame import Frame
from appliance.pipeline import Analyser
from appliance.pipeline.analyser import report_again
from appliance.pipeline.result import Result
from tests.assays.hep2.wells import CONTROLS, analysed, exposed, glow, place_of

DEPTHS = {
    "12 bits": lambda pixels: pixels.astype(np.uint16) * 16,
    "12 bits with an offset": lambda pixels: pixels.astype(np.uint16) * 16 + 2000,
    "12 bits, stored as signed": lambda pixels: pixels.astype(np.uint16) * 16 + 32768,
    "16 bits": lambda pixels: pixels.astype(np.uint16) * 257,
    "floats": lambda pixels: pixels / np.float32(255),
    "green with a red counterstain": lambda pixels: np.dstack([exposed(glow("homogeneous"), 200), pixels, 0 * pixels]),
}


def labels_in(result):
    return {each.label for each in result.objects}


def with_dirt(pixels):
    dirty = pixels.copy()
    cv2.rectangle(dirty, (10, 6), (150, 18), 250, -1)
    cv2.putText(dirty, "20 um", (50, 40), 0, 0.6, 250)
    for centre, radius in (((116, 212), 5), ((404, 116), 9), ((308, 308), 3)):
        cv2.circle(dirty, centre, radius, 240, -1)
    return dirty


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_drawn_field_gets_its_pattern_and_code(pattern):
    summary = analysed(exposed(glow(pattern), 150)).summary
    assert (summary["label"], summary["icap"]) == (pattern, PATTERNS[pattern].icap)
    assert summary["signal"] == pytest.approx(150, rel=0.25)
    assert summary["intensity"] is None


def test_the_paper_method_shares_the_patterns():
    result = analysed(exposed(glow("homogeneous"), 150), "paper", **CONTROLS)
    assert (result.summary["label"], result.summary["intensity"]) == ("homogeneous", "positive")


def test_two_patterns_go_to_review():
    summary = analysed(exposed(glow("homogeneous", "centromere"), 150)).summary
    assert {summary["label"], summary["second_pattern"]} == {"homogeneous", "centromere"}
    assert summary["needs_review"]


def test_mitotic_cells_are_told_from_the_rest():
    result = analysed(exposed(glow("homogeneous", "homogeneous", "homogeneous", "mitotic"), 150))
    places = {place_of(each) for each in result.objects if each.label == "mitotic"}
    assert len(places) >= 3
    assert places <= {3, 7, 11, 15, 19}
    assert result.summary["label"] == "homogeneous"


@pytest.mark.parametrize("peak", [0, 6])
@pytest.mark.parametrize("dirt", [np.copy, with_dirt])
def test_a_dark_field_is_never_a_pattern_and_is_negative_only_by_controls(peak, dirt):
    result = analysed(dirt(exposed(glow("speckled"), peak)))
    assert (result.summary["label"], result.summary["intensity"]) == (None, None)
    assert result.summary["signal"] < 9
    assert labels_in(result) | labels_in(result.findings) <= {"unclassified", "debris"}
    graded = report_again(result, HEP2, HEP2.parse_settings(CONTROLS))
    verdict = [graded.summary[key] for key in ("label", "icap", "intensity")]
    is_only_dirt = peak == 0 and dirt is with_dirt and graded.summary["needs_review"]
    assert verdict == ["negative", "AC-0", "negative"] or (is_only_dirt and verdict == [None] * 3)
    assert not labels_in(graded) & set(PATTERNS)


@pytest.mark.parametrize("save", [".png", ".jpg"])
@pytest.mark.parametrize("gain", [4, 7])
def test_a_negative_well_that_was_brightened_before_saving_has_no_pattern(gain, save):
    pixels = cv2.imdecode(cv2.imencode(save, exposed(glow("homogeneous"), 5) * np.uint8(gain))[1], 0)
    result = analysed(pixels)
    assert (result.summary["label"], result.summary["signal"] > 18) == (None, True)
    assert labels_in(result) <= {"unclassified", "debris"}


@pytest.mark.parametrize(
    ("patterns", "label"), [(["centromere"], "centromere"), (["homogeneous", "speckled", "nucleolar"], None)]
)
def test_cells_barely_over_the_background_have_a_pattern_only_if_they_agree(patterns, label):
    assert analysed(exposed(glow(*patterns), 60) + np.uint8(24)).summary["label"] == label


def test_a_negative_well_stretched_from_its_background_has_no_pattern():
    pixels = exposed(glow("homogeneous"), 5)
    assert analysed(cv2.subtract(pixels, 5).astype(np.uint16) * 4000).summary["label"] is None


def test_a_dim_field_keeps_its_outlines_and_controls_reveal_its_pattern():
    result = analysed(exposed(glow("homogeneous"), 13))
    assert (result.summary["count"], result.summary["label"]) == (20, None)
    stored = Result.from_record(json.loads(json.dumps(result.to_record(), allow_nan=False)))
    summary = report_again(stored, HEP2, HEP2.parse_settings({"negative_control": 3, "positive_control": 40})).summary
    assert (summary["label"], summary["intensity"], summary["needs_review"]) == ("homogeneous", "intermediate", True)


@pytest.mark.parametrize("depth", DEPTHS)
@pytest.mark.parametrize(("peak", "label"), [(8, None), (60, "centromere")])
def test_the_file_s_depth_changes_no_label(depth, peak, label):
    assert analysed(DEPTHS[depth](exposed(glow("centromere"), peak))).summary["label"] == label


@pytest.mark.parametrize("offset", [0, 500, 5000, 32768])
def test_a_negative_well_on_any_offset_is_negative_and_not_saturated(offset):
    pixels = exposed(glow("homogeneous"), 6).astype(np.uint16) * 8 + offset
    summary = analysed(pixels, negative_control=40, positive_control=2000).summary
    assert (summary["label"], summary["saturated"]) == ("negative", False)


def test_a_camera_of_ten_bits_must_be_named():
    pixels = exposed(glow("centromere"), 50).astype(np.uint16) * 4
    assert analysed(pixels).summary["label"] is None
    assert analysed(pixels, bit_depth=10).summary["label"] == "centromere"


def test_uneven_light_and_dirt_are_no_signal():
    pixels = exposed(glow("speckled"), 60)
    slope = np.linspace(0, 40, pixels.shape[1]).astype(np.uint8)
    signal = analysed(pixels).summary["signal"]
    assert analysed(with_dirt(pixels + slope)).summary["signal"] == pytest.approx(signal, rel=0.1)


def test_saturated_cells_give_no_signal_but_are_positive():
    result = analysed(exposed(glow("homogeneous"), 500), **CONTROLS)
    assert [result.summary[key] for key in ("signal", "intensity", "needs_review")] == [None, "positive", True]
    assert "saturated" in result.warnings[0]


@pytest.mark.parametrize("white", [np.uint8(255), np.uint8(180), np.uint16(4095)])
def test_a_flooded_field_is_not_negative(white):
    summary = analysed(np.full((200, 300), white), **CONTROLS).summary
    assert (summary["label"], summary["intensity"], summary["signal"]) == (None, None, None)


def test_a_few_bright_cells_are_neither_negative_nor_a_field_s_pattern():
    pixels = exposed(np.pad(glow("homogeneous")[:116, :212], 200), 150)
    result = analysed(pixels, **CONTROLS)
    assert [result.summary[key] for key in ("count", "label", "intensity", "needs_review")] == [2, None, None, True]


def test_a_cut_out_cell_is_classed_even_if_very_dim():
    result = analysed(exposed(glow("homogeneous")[30:106, 30:106], 9), crop=True)
    assert [result.summary[key] for key in ("label", "count", "needs_review")] == ["homogeneous", 1, True]
    assert np.unique(result.findings.id_mask).tolist() == [0, 1]


@pytest.mark.parametrize("crop", [False, True])
@pytest.mark.parametrize("shape", [(1, 1), (2, 90), (70, 70)])
def test_noise_has_no_cell(shape, crop):
    summary = analysed(np.random.default_rng(0).integers(0, 30, shape, np.uint8), crop=crop).summary
    assert (summary["count"], summary["label"]) == (0, None)


def test_a_bright_field_picture_is_refused():
    result = Analyser(HEP2).analyse(Frame(220 - exposed(glow("homogeneous"), 120)), "stained")
    assert (result.status, "bright-field" in result.error) == ("refused", True)


def test_a_thick_stained_section_is_refused():
    tissue = exposed(glow("speckled"), 150)
    pixels = np.dstack([cv2.add(tissue, 110), cv2.add(tissue, 40), cv2.add(tissue, 90)])
    assert Analyser(HEP2).analyse(Frame(pixels), "section").status == "refused"


def test_real_negatives_get_no_pattern(shared_data):
    folder = shared_data / "hep2-agh-fields"
    with (folder / "index.csv").open() as index:
        names = [row["image"] for row in csv.DictReader(index) if row["label"] == "negative"]
    results = [result for name in names for result in Analyser(HEP2).analyse_file(folder / "images" / name)]
    assert [result.summary["label"] for result in results] == [None] * len(names)
    assert set().union(*map(labels_in, results)) <= {"unclassified", "debris"}
