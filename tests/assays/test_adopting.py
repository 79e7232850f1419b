"""What another network finds is measured as the default method's finds are."""

import json
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.assays.detected import Detected
from appliance.assays.registry import load_assay
from appliance.errors import RefusalError
from appliance.imaging.frame import Frame, PixelSize
from appliance.simulation.chamber import SimulatedChamber
from appliance.simulation.testis import Section
from appliance.simulation.view import View
from appliance.vision.network import shipped_network
from tests.assays.chromatin.nuclei import nucleus
from tests.assays.hep2.wells import exposed, glow
from tests.assays.sperm.smears import UM_PER_PX, Smear

CHAMBER = {"chamber": "improved-neubauer", "dilution": 2}
VIEW = View(width=640, height=480)
FRAMES = {
    "hemocytometer": lambda: Frame(
        SimulatedChamber(viability=0.7, cells_per_ml=4e6).render(VIEW), PixelSize(1.0, "user")
    ),
    "sperm": lambda: Frame(Smear().cell(150, 90, -10).cell(330, 80, 5).pixels(), PixelSize(UM_PER_PX, "user")),
    "hep2": lambda: Frame(exposed(glow("homogeneous"), 150)),
    "nuclei": lambda: Frame(exposed(glow("homogeneous"), 150), PixelSize(0.3, "user")),
    "chromatin": lambda: Frame(nucleus().pixels, PixelSize(0.07, "user")),
    "testis": lambda: Frame((cut := Section(4, 2.0, 1)).region(0, 0, cut.width, cut.height), PixelSize(2.0, "user")),
}
SETTINGS = {"hemocytometer": CHAMBER, "chromatin": {"crop": True}}
OF_OUTLINES = {
    "sperm": "normal_heads",
    "nuclei": "area_um2",
    "chromatin": "granules",
    "testis": "epithelium_height_um",
}
KEYS = {"hemocytometer": "viability", "hep2": "signal", **OF_OUTLINES}


def adopted(name, frame, detected, **settings):
    assay = load_assay(name)
    settings = assay.parse_settings(SETTINGS.get(name, {}) | settings)
    networks = [shipped_network(each) for each in assay.method("net").models]
    found = assay.method("net").find if detected is None else lambda *given: assay.adopt(*given, detected)
    findings = found(frame, settings, networks)
    json.dumps([findings.context, [each.measures for each in findings.objects]], allow_nan=False)
    return findings, assay.report(findings, settings, frame.pixel_size)


@cache
def shipped(name):
    frame = FRAMES[name]()
    findings, report = adopted(name, frame, None)
    objects = [each for each in findings.objects if name != "hemocytometer" or each.label != "debris"]
    boxes = np.array([(each.x, each.y, each.width, each.height) for each in objects])
    return frame, Detected(boxes, np.full(len(boxes), 0.55), findings.id_mask), report.summary


@pytest.mark.parametrize(("name", "key"), KEYS.items())
def test_the_shipped_finds_give_the_shipped_numbers_whatever_their_scores(name, key):
    frame, detected, expected = shipped(name)
    summary = adopted(name, frame, detected)[1].summary
    assert summary["count"] == expected["count"] > 0
    assert summary[key] == pytest.approx(float(expected[key]), rel=0.05)


@pytest.mark.parametrize(("name", "key"), OF_OUTLINES.items())
def test_boxes_are_counted_but_not_measured(name, key):
    frame, detected, expected = shipped(name)
    report = adopted(name, frame, replace(detected, id_mask=None))[1]
    assert (report.summary["count"], report.summary[key]) == (expected["count"], None)
    assert report.warnings


def test_boxes_round_cells_show_a_pattern_but_no_area():
    frame, detected, expected = shipped("hep2")
    report = adopted("hep2", frame, replace(detected, id_mask=None))[1]
    assert report.summary["label"] == expected["label"] == "homogeneous"
    assert {each.measures["area_px"] for each in report.objects} == {None}


@pytest.mark.parametrize("name", FRAMES)
def test_nothing_found_is_a_count_of_none(name):
    report = adopted(
        name,
        shipped(name)[0],
        Detected(np.zeros((0, 4)), np.zeros(0)),
        **({"crop": False} if name == "chromatin" else {}),
    )[1]
    assert report.summary["count"] == 0


@pytest.mark.parametrize(
    ("name", "label"),
    [("hemocytometer", "dead"), ("sperm", "tapered"), ("hep2", "speckled"), ("testis", "late")],
)
def test_a_finders_own_labels_are_kept(name, label):
    frame, detected, _ = shipped(name)
    report = adopted(name, frame, replace(detected, labels=(label,) * len(detected.scores)))[1]
    assert {each.label for each in report.objects if each.counted} == {label}


@pytest.mark.parametrize("name", ["hep2", "nuclei"])
def test_a_bright_field_is_still_refused(name):
    frame, detected, _ = shipped("hemocytometer")
    with pytest.raises(RefusalError, match="bright"):
        adopted(name, frame, detected)


def test_rods_that_were_found_have_a_concentration_but_no_diameter_or_viability():
    pixels, boxes = SimulatedChamber(cells_per_ml=0, dye=False).render(VIEW).copy(), []
    for place, (row, column) in enumerate(np.ndindex(5, 7)):
        rod = (70 + 80 * column, 70 + 80 * row), (36, 6), 37 * place
        cv2.ellipse(pixels, rod, (50, 110, 40), -1)
        boxes.append(cv2.boundingRect(cv2.boxPoints(rod).astype(np.int32)))
    frame = Frame(pixels, PixelSize(1.0, "user"))
    summary = adopted("hemocytometer", frame, Detected(np.array(boxes), np.ones(len(boxes))))[1].summary
    assert summary["cells_per_ml"] > 0
    assert (summary["diameter_um"], summary["viability"]) == (None, None)
    missed = adopted("hemocytometer", frame, Detected(np.array(boxes[:2]), np.ones(2)))[1]
    assert missed.summary["cells_per_ml"] is None


def test_a_blurred_field_has_no_concentration():
    frame, detected, _ = shipped("hemocytometer")
    blurred = Frame(cv2.GaussianBlur(frame.pixels, (0, 0), 5), PixelSize(1.0, "user"))
    report = adopted("hemocytometer", blurred, detected)[1]
    assert report.summary["cells_per_ml"] is None
    assert "blurred" in " ".join(report.warnings)


def test_a_field_that_the_finder_was_unsure_of_has_no_concentration():
    frame, detected, expected = shipped("hemocytometer")
    summary = adopted("hemocytometer", frame, replace(detected, is_unclear=True))[1].summary
    assert (summary["count"], summary["cells_per_ml"]) == (expected["count"], None)
    assert expected["cells_per_ml"]


@given(st.lists(st.tuples(*[st.floats(-30, 60)] * 2, *[st.floats(0.1, 40)] * 2), max_size=6))
def test_outlines_stay_in_step_with_scores_and_labels_when_boxes_hide_or_leave_the_picture(boxes):
    rows = np.arange(len(boxes))
    detected = Detected(np.array(boxes).reshape(-1, 4), rows / 10, labels=tuple(map(str, rows)))
    outlines, kept = detected.outlined(Frame(np.zeros((40, 50), np.uint8)))
    assert set(np.unique(outlines.ids)) - {0} == set(range(1, len(kept.scores) + 1))
    for (x, y, *_), score, label in zip(outlines.boxes, kept.scores, kept.labels, strict=True):
        assert score == int(label) / 10
        assert x >= boxes[int(label)][0] - 1.1 and y >= boxes[int(label)][1] - 1.1
