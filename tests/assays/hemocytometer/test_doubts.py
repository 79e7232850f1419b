from dataclasses import replace

import cv2
import numpy as np
import pytest

import appliance
from appliance.assays.findings import Findings
from appliance.simulation.view import View
from tests.assays.hemocytometer.fields import USUAL, cells_at, empty_picture, findings_in, reported

WEAK_OBJECTIVE = View((500, 500), 2.5, 4, 640, 480)
SCATTERED = np.random.default_rng(0).uniform((20, 20), (620, 460), (80, 2))


def analysed(picture, **more):
    return appliance.analyse("hemocytometer", picture, **USUAL, **more)


def test_an_empty_chamber_under_a_weak_objective_is_zero():
    result = analysed(empty_picture(WEAK_OBJECTIVE))
    assert (result.summary["cells_per_ml"], result.warnings) == (0, [])


def test_cells_too_small_to_be_found_are_not_a_concentration_of_zero():
    picture = empty_picture(WEAK_OBJECTIVE).copy()
    for x, y in SCATTERED.astype(int).tolist():
        cv2.circle(picture, (x, y), 1, (30, 30, 30), -1)
    result = analysed(picture)
    assert result.summary["cells_per_ml"] is None
    assert "stronger objective" in result.warnings[0]


@pytest.mark.parametrize(("diameter", "is_given"), [(4.5, False), (7, True)])
def test_cells_at_the_limit_of_resolution_give_only_a_count(diameter, is_given):
    summary = reported(Findings(640, 480, cells_at(SCATTERED, diameter)), 2.0, **USUAL).summary
    assert summary["count"] == 80
    assert [summary[key] is not None for key in ("cells_per_ml", "viability")] == [is_given] * 2


@pytest.mark.parametrize(("level", "cells_per_ml"), [(0, None), (255, None), (150, 0)])
def test_a_black_or_white_picture_is_no_empty_field(level, cells_per_ml):
    result = analysed(np.full((240, 320), level, np.uint8), um_per_px=0.8)
    assert (result.summary["count"], result.summary["cells_per_ml"]) == (0, cells_per_ml)
    assert bool(result.warnings) == (cells_per_ml is None)


def test_marks_on_the_crossings_alone_are_doubted():
    empty = findings_in(empty_picture(View((1500, 1500), 0.5, 0, 640, 480)))
    crossings = np.array([(320 + 100 * column, 240 + 100 * row) for column in (-1, 0, 1) for row in (-1, 0, 1)])
    on, beside = (reported(replace(empty, objects=cells_at(crossings + by, 20)), **USUAL) for by in (0, 40))
    assert on.summary["cells_per_ml"] is None
    assert "lines cross" in on.warnings[0]
    assert beside.summary["cells_per_ml"] > 0


@pytest.mark.parametrize("um_per_px", [0.00065, 650])
def test_a_pixel_size_in_the_wrong_unit_gives_no_concentration(um_per_px):
    result = reported(Findings(640, 480, cells_at(SCATTERED, 20)), um_per_px, **USUAL)
    assert [result.summary[key] for key in ("count", "cells_per_ml", "diameter_um")] == [80, None, None]
    assert "would make the cells" in result.warnings[0]


def test_the_area_of_whole_squares_is_a_round_number():
    summary = reported(findings_in(empty_picture(View((1500, 1500), 0.8, 3, 1280, 960))), **USUAL).summary
    assert summary["area_mm2"] == round(summary["area_mm2"], 4)


@pytest.mark.parametrize(("score", "is_trusted"), [(0.5, False), (0.8, True)])
def test_a_mass_filled_with_unsure_marks_gives_no_concentration(score, is_trusted):
    apart = [(60 + 50 * column, 100) for column in range(10)]
    massed = [(300 + 10 * column, 300 + 10 * row) for column in range(4) for row in range(3)]
    marks = [replace(each, score=score if each.id > 10 else 0.9) for each in cells_at(apart + massed, 10)]
    result = reported(Findings(640, 480, marks), 1.0, **USUAL)
    assert (result.summary["count"], result.summary["cells_per_ml"] is not None) == (22, is_trusted)
    assert any("12 marks lie on a mass" in each for each in result.warnings) != is_trusted
