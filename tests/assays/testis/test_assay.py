"""The whole assay, networks included."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from appliance.assays.testis import steps
from appliance.assays.testis.anatomy import Kind
from appliance.assays.testis.assay import TESTIS
from appliance.assays.testis.criteria import suggestion
from appliance.assays.testis.evidence import Evidence
from appliance.imaging.frame import Frame, PixelSize
from appliance.pipeline import Analyser
from appliance.simulation.testis import EPIDIDYMIS, SERTOLI_ONLY, Look, Section, draw_tubule
from appliance.vision.network import shipped_network


def measured(stage, um_per_px=0.5, *, known=True):
    tubule = draw_tubule(stage, um_per_px, np.random.default_rng(4), Look())
    frame = Frame(tubule.pixels, PixelSize(um_per_px, "user") if known else None)
    networks = [shipped_network(name) for name in steps.MODELS]
    return tubule, *steps.measure(frame, tubule.parts, TESTIS.parse_settings({}), networks)


@pytest.mark.parametrize(("um_per_px", "known"), [(0.5, True), (0.35, False)])
@pytest.mark.parametrize("stage", ["I-V", "VII-mVIII", "IX-XII"])
def test_cells_are_counted_and_the_stage_is_suggested_with_its_evidence(stage, um_per_px, known):
    tubule, measures, features = measured(stage, um_per_px, known=known)
    assert (measures["suggested_stage"], measures["stageable"]) == (stage, True)
    assert "round" in measures["evidence"]
    drawn = np.bincount(tubule.kinds)
    assert measures["round_spermatids"] == pytest.approx(drawn[Kind.ROUND_SPERMATID], rel=0.15, abs=8)
    basal = drawn[Kind.SPERMATOGONIUM] + drawn[Kind.SPERMATOCYTE]  # one shades into the other
    assert measures["spermatogonia"] + measures["spermatocytes"] == pytest.approx(basal, rel=0.15)
    assert len(features) == len(set(steps.FEATURE_NAMES))
    json.dumps([measures, features], allow_nan=False)


@pytest.mark.parametrize(
    ("stage", "um_per_px", "cause"),
    [
        (SERTOLI_ONLY, 0.5, "too few germ cells"),
        (EPIDIDYMIS, 0.5, "not a seminiferous epithelium"),
        ("I-V", 2, "cells not resolved"),
    ],
)
def test_what_cannot_be_staged_says_why(stage, um_per_px, cause):
    _, measures, features = measured(stage, um_per_px)
    assert (measures["suggested_stage"], measures["stageable"], measures["not_staged_for"]) == (None, False, cause)
    assert (features is None) == (um_per_px == 2)


@pytest.mark.parametrize(
    ("change", "stage"),
    [
        ({}, "VII-mVIII"),
        ({"lined_wall_share": 0.25}, "VI-VIII"),
        ({"lined_wall_share": 0.15, "spermatocyte_size_ratio": 1.33}, "VI"),
        ({"lined_wall_share": 0.1, "elongated_deep_share": 0.5}, "I-V"),
        ({"lined_wall_share": 0.05, "spermatocyte_size_ratio": 1.1}, "I-V"),
        ({"elongated_spermatids": 15}, "late VIII"),
        ({"round_spermatids": 3}, "IX-XII"),
        ({"round_spermatids": 40, "elongating_spermatids": 100}, "IX-XII"),
        ({"elongated_spermatids": 0}, None),
        ({"elongated_deep_share": 0.5}, None),
        ({"round_spermatids": 40}, None),
    ],
)
def test_a_stage_is_suggested_only_where_the_evidence_agrees(change, stage):
    stage_seven = Evidence(45, 50, 150, 0, 70, 12, 0.02, 1.5, 0.4, 3.5)
    assert suggestion(replace(stage_seven, **change))[0] == stage


def test_a_field_is_measured_and_stays_unstaged():
    section = Section(7, 0.6, seed=5, oblique=0, look=Look())
    box = section.tubules[0].centre[0] - 300, section.tubules[0].centre[1] - 300, 600, 600
    ids, _ = section.truth(*box)
    result = Analyser(TESTIS).analyse(Frame(section.region(*box), PixelSize(0.6, "user")), "field")
    (whole,) = (each for each in result.objects if each.counted)
    lumen = (result.findings.id_mask == whole.id) & (result.findings.parts_mask == 2)
    outer, inner = (0.6 * np.sqrt(each.sum() / np.pi) for each in (ids == 1, lumen))
    assert result.summary["diameter_um"] == pytest.approx(2 * outer, rel=0.05)
    assert result.summary["epithelium_height_um"] == pytest.approx(outer - inner, rel=0.1)
    assert (whole.label, whole.measures["stage"], whole.measures["stageable"]) == ("unstaged", None, True)
    assert result.summary["cut"] > 0
    assert list(result.findings.context["features"]["of"]) == [str(whole.id)]


def test_an_eyepieces_field_stop_cuts_tubules():
    section = Section(30, 2, seed=6, look=Look())
    pixels = section.region(section.width // 2 - 200, section.height // 2 - 200, 400, 400)
    pixels[cv2.circle(np.zeros((400, 400), np.uint8), (200, 200), 180, 1, -1) == 0] = 0
    result = Analyser(TESTIS).analyse(Frame(pixels), "eyepiece")
    assert result.summary["count"] >= 3
    assert result.summary["cut"] >= 3


@pytest.mark.parametrize("pixels", [np.zeros((64, 64), np.uint8), np.full((3, 90, 3), 255, np.uint8)])
def test_a_blank_picture_has_no_tubule(pixels):
    summary = Analyser(TESTIS).analyse(Frame(pixels), "blank").summary
    assert (summary["count"], summary["diameter_px"]) == (0, None)


def test_a_real_epididymis_and_a_spleen_get_no_stage(shared_data):
    spleen = min((shared_data / "histology-nuinsseg-spleen" / "images").iterdir())
    for path in (shared_data / "testis-unlabelled" / "images" / "not-testis-epididymis.jpg", spleen):
        (result,) = Analyser(TESTIS).analyse_file(path)
        assert result.status == "ok"
        assert not any(each.measures["stageable"] or each.measures["suggested_stage"] for each in result.objects)
