"""Measuring drawn cells, whose masks are known."""

import json
import math
from dataclasses import asdict

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.assays.findings import LEFT_OUT_FOR
from appliance.assays.sperm.parts import MIDPIECE, TAIL
from tests.assays.sperm.smears import UM_PER_PX, Smear


@pytest.mark.parametrize("direction", [0, 50, 135, 200, 290])
def test_a_cell_measures_as_drawn_whichever_way_it_points(direction):
    x, y = 320 + 190 * math.sin(math.radians(direction)), 280 - 190 * math.cos(math.radians(direction))
    (cell,) = Smear().cell(x, y, direction, curl=40).report().objects
    drawn = {"length_um": 37, "width_um": 24, "perimeter_um": 97, "tail_length_um": 360}
    assert {key: cell.measures[key] / UM_PER_PX for key in drawn} == pytest.approx(drawn, rel=0.04)
    assert cell.measures["area_um2"] == pytest.approx(math.pi / 4 * 37 * 24 * UM_PER_PX**2, rel=0.03)
    assert cell.measures["midpiece_width_um"] == pytest.approx(5 * UM_PER_PX, rel=0.25)
    assert cell.measures["acrosome_share"] == pytest.approx(0.5, abs=0.04)
    assert abs((cell.measures["direction"] - direction + 180) % 360 - 180) <= 3
    assert cell.measures["ellipticity"] > 0.93
    assert (cell.label, cell.measures["failed"], cell.measures["normal_form"]) == ("normal", "", True)


def test_findings_are_plain_data():
    findings = Smear().cell(320, 60, vacuoles=[(8, 0, 2)]).cell(5, 300).findings()
    plain = [asdict(each) for each in findings.objects]
    assert json.loads(json.dumps(plain, allow_nan=False)) == plain
    assert {type(value) for each in plain for value in each["measures"].values()} <= {int, float, str, bool, type(None)}


@pytest.mark.parametrize(
    ("drawn", "label", "criterion"),
    [
        ({"length": 44, "width": 19}, "tapered", "ratio"),
        ({"length": 43, "width": 23, "pear": 0.55}, "pyriform", "shape"),
        ({"length": 26, "width": 17}, "small", "length"),
        ({"acrosome": 0.12}, "amorphous", "acrosome"),
        ({"vacuoles": [(-10, 0, 2)]}, "amorphous", "vacuoles"),
        ({"vacuoles": [(12, 0, 1.5), (6, -5, 1.5), (6, 5, 1.5)]}, "amorphous", "vacuoles"),
    ],
)
def test_an_odd_head_is_counted_with_its_class_and_what_it_failed(drawn, label, criterion):
    (cell,) = Smear().cell(320, 60, **drawn).report().objects
    assert (cell.label, cell.counted) == (label, True)
    assert criterion in cell.measures["failed"]


def test_a_small_vacuole_in_the_acrosome_is_allowed():
    measures = Smear().cell(320, 60, vacuoles=[(8, 0, 2)]).measures()
    assert (measures["vacuoles"], measures["vacuoles_behind"], measures["failed"]) == (1, 0, "")


@pytest.mark.parametrize(
    ("drawn", "midpiece", "tail"),
    [
        ({"midpiece": 15}, "thick", "normal"),
        ({"bend": 70, "curl": -120}, "bent", "normal"),
        ({"tail": 150}, "normal", "short"),
        ({"tail": 200, "curl": 420}, "normal", "coiled"),
    ],
)
def test_a_defect_behind_a_normal_head_spoils_the_form(drawn, midpiece, tail):
    measures = Smear().cell(320, 60, **drawn).measures()
    assert (measures["midpiece"], measures["tail"], measures["normal_form"]) == (midpiece, tail, False)


def test_crossing_tails_keep_their_own_lengths():
    report = Smear().cell(150, 80, -35, tail=400).cell(430, 80, 30, tail=320).report()
    assert [each.measures["tail_length_um"] / UM_PER_PX for each in report.objects] == pytest.approx(
        [400, 320], rel=0.04
    )


def test_a_tail_is_followed_over_a_gap_in_its_mask():
    smear = Smear().cell(320, 60)
    smear.parts[200:222] = 0
    assert smear.measures()["tail_length_um"] == pytest.approx(360 * UM_PER_PX, rel=0.04)


@pytest.mark.parametrize("missing", [slice(220, None), slice(150, 300), slice(80, None)])
def test_a_missing_piece_of_mask_is_no_defect(missing):
    smear = Smear().cell(320, 60)
    smear.parts[missing] = 0
    measures = smear.measures()
    assert (measures["tail_length_um"], measures["tail"], measures["normal_form"]) == (None, "not judged", None)


def test_a_tail_that_leaves_the_picture_is_not_judged():
    measures = Smear().cell(320, 400).measures()
    assert (measures["tail_length_um"], measures["tail"], measures["midpiece"]) == (None, "not judged", "normal")


def test_a_tail_that_was_followed_far_enough_is_not_short_wherever_it_ends():
    measures = Smear().cell(320, 260).measures()
    assert (measures["tail_length_um"], measures["tail"], measures["normal_form"]) == (None, "normal", True)


def test_a_tight_coil_that_the_mask_misses_is_seen_in_the_stain():
    smear = Smear().cell(320, 200, tail=0)
    cv2.circle(smear.density, (320, 232), 14, 0.35, 3)
    assert smear.measures()["tail"] == "coiled"


def test_the_parts_mask_keeps_only_the_tails_of_cells_in_view():
    smear = Smear().cell(320, 60)
    own = smear.parts.copy()
    cv2.line(smear.parts, (0, 250), (639, 300), TAIL, 3)
    cv2.line(smear.parts, (500, 400), (600, 450), MIDPIECE, 5)
    parts = smear.findings().parts_mask
    assert np.array_equal(parts[own > 0], own[own > 0])
    assert not parts[:, :290].any()
    assert not parts[:, 350:].any()


def test_a_head_without_an_acrosome_may_have_its_tail_at_the_blunt_end():
    smear = Smear().cell(320, 60, acrosome=0, pear=-0.4)
    smear.parts[smear.parts == MIDPIECE] = TAIL
    assert smear.measures()["tail"] == "normal"


def test_a_passing_tail_is_not_taken_for_the_heads_own():
    measures = Smear().cell(337, 250, tail=0).cell(320, 60).measures()
    assert (measures["tail"], measures["midpiece"]) == ("not judged", "not judged")


def reasons(smear, **settings):
    return [None if each.counted else each.measures[LEFT_OUT_FOR] for each in smear.report(**settings).objects]


def test_cut_and_overlapping_heads_are_shown_but_not_counted_and_touching_ones_are():
    smear = Smear().cell(6, 100).cell(200, 100).cell(213, 104).cell(400, 100).cell(424, 100)
    assert reasons(smear) == ["cut by the edge", "overlapping", "overlapping", None, None]


def test_a_head_in_debris_is_left_out_and_one_with_a_drop_of_cytoplasm_is_not():
    smear = Smear()
    cv2.circle(smear.density, (200, 100), 34, 0.6, -1)
    cv2.circle(smear.density, (400, 126), 13, 0.6, -1)
    assert reasons(smear.cell(200, 100).cell(400, 100)) == ["in debris", None]


def test_a_drop_of_cytoplasm_outlined_behind_a_head_is_no_second_cell():
    smear = Smear().cell(320, 60).cell(320, 87, length=20, width=16, acrosome=0, tail=0)
    assert reasons(smear) == [None, "debris"]


def test_a_loose_blob_of_counterstain_is_debris_and_a_loose_head_is_not():
    smear = Smear().cell(100, 60).cell(200, 60).cell(300, 60).cell(400, 60, tail=0).cell(500, 60, tail=0)
    pixels = smear.pixels()
    pixels[smear.ids == 5] = (180, 60, 110)
    findings = smear.findings(pixels=pixels)
    assert [each.measures.get(LEFT_OUT_FOR) for each in findings.objects] == [None] * 4 + ["debris"]


def test_a_crop_is_classed_by_its_middle_cell_even_at_the_edge():
    smear = Smear(110, 38).cell(55, 18).cell(12, 19, length=30, width=14)
    assert reasons(smear, crop=True) == [None, "not the middle cell"]
    assert smear.report(None, crop=True).summary["label"] == "normal"


def test_heads_of_too_few_pixels_are_counted_but_not_classed():
    report = Smear().cell(100, 100, length=9, width=6, tail=0).report(0.5)
    assert (report.summary["count"], report.summary["tapered"], report.objects[0].label) == (1, None, "unclassified")
    assert "stronger objective" in report.warnings[0]


def test_a_method_that_outlines_heads_alone_gives_no_normal_forms():
    report = Smear().cell(320, 60).report(has_all_parts=False)
    assert report.summary["normal_heads"] == 1
    assert [report.summary[key] for key in ("normal_forms", "who_limit", "vacuolated")] == [None] * 3


def test_the_tint_of_the_background_does_not_reach_the_classifier():
    smear = Smear()
    for index, drawn in enumerate([{}, {"width": 21}, {"width": 17}, {"pear": 0.3}, {"pear": 0.5}, {"acrosome": 0.2}]):
        smear.cell(70 + 100 * index, 60, **drawn)
    tints = [(255, 160, 165), (240, 160, 200), (255, 190, 215), (150, 200, 170)]
    looks = [[each.measures for each in smear.findings(pixels=smear.pixels(glass)).objects] for glass in tints]
    assert len({tuple(each["shape"] for each in look) for look in looks}) == 1
    assert np.ptp([[each["shape_score"] for each in look] for look in looks], axis=0).max() < 0.02


@given(st.integers(0, 10_000), st.integers(8, 90), st.integers(8, 90), st.booleans())
def test_any_scraps_of_mask_can_be_measured(seed, width, height, crop):
    random, smear = np.random.default_rng(seed), Smear(width, height)
    for part in random.integers(1, 6, 8).tolist():
        ends = random.integers(0, (width, height), (2, 2))
        ends[1] = ends[0] + (ends[1] - ends[0]) * random.integers(2)
        cv2.line(smear.parts, *ends.tolist(), part, int(random.integers(1, 9)))
    smear.ids = cv2.connectedComponents(np.isin(smear.parts, (1, 2, 3)).view(np.uint8))[1]
    report = smear.report(crop=crop)
    assert len(report.objects) == smear.ids.max() == report.summary["count"] + report.summary["left_out"]
    assert json.dumps([each.measures for each in report.objects], allow_nan=False)
