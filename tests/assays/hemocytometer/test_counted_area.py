from dataclasses import replace

import cv2
import numpy as np
import pytest

from appliance.assays.findings import Findings
from appliance.simulation.view import View
from tests.assays.hemocytometer.fields import USUAL, cells_at, empty_picture, findings_in, reported

BORDERS = ["top-left", "top-right", "bottom-left", "bottom-right"]


def counted(findings, um_per_px=None, **settings):
    return [each.counted for each in reported(findings, um_per_px, **settings).objects]


@pytest.mark.parametrize("rotation", [0, -25])
@pytest.mark.parametrize("border", BORDERS)
def test_cells_that_touch_the_middle_of_a_triple_count_on_two_sides(border, rotation):
    view = View((1500, 1500), 0.4, rotation, 800, 800)
    empty = findings_in(empty_picture(view))
    for side, outwards in {"left": (-1, 0), "right": (1, 0), "top": (0, -1), "bottom": (0, 1)}.items():
        # Cells of 10 µm, a micrometre to either side of touching the line, from within and from without.
        centres = 1500 + np.outer([94, 96, 104, 106], outwards)
        findings = replace(empty, objects=cells_at(view.to_pixels(centres), 10 / 0.4))
        assert counted(findings, border=border) == [True, side in border, side in border, False]


@pytest.mark.parametrize(
    ("name", "centre", "um_per_px", "area_mm2", "counted_in"),
    [
        ("improved-neubauer", (500, 500), 2.0, 1, "1 square of 1 mm²"),
        ("improved-neubauer", (1000, 500), 2.8, 2, "2 squares of 1 mm²"),
        ("improved-neubauer", (625, 750), 1.1, 0.375, "6 squares of 0.0625 mm²"),
        ("improved-neubauer", (1400, 1400), 0.3, 0.02, "8 squares of 0.0025 mm²"),
        ("thoma", (525, 525), 0.9, 0.16, "4 squares of 0.04 mm²"),
        ("buerker", (1000, 1000), 0.9, 0.16, "4 squares of 0.04 mm²"),
        ("malassez", (500, 400), 0.8, 0.2, "4 squares of 0.05 mm²"),
    ],
)
def test_the_largest_whole_squares_in_view_are_counted(name, centre, um_per_px, area_mm2, counted_in):
    view = View(centre, um_per_px, 1, 800, 600)
    summary = reported(findings_in(empty_picture(view, chamber=name)), chamber=name).summary
    assert (summary["area_mm2"], summary["counted_in"]) == (pytest.approx(area_mm2), counted_in)


def test_a_cell_between_two_thoma_groups_belongs_to_neither():
    view = View((525, 525), 0.9, 0, 800, 600)
    cells = cells_at(view.to_pixels(np.array([(400, 400), (525, 400), (650, 400)])), 10)
    findings = findings_in(empty_picture(view, chamber="thoma"), cells)
    assert counted(findings, chamber="thoma") == [True, False, True]


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("diameter", [6, 40])
def test_neither_squares_nor_the_frame_favour_large_or_small_cells(border, diameter):
    evenly_strewn = np.outer(np.arange(6000), (0.7548776662, 0.5698402910)) % 1 * (800, 600)
    cells = cells_at(evenly_strewn, diameter)
    ruled = findings_in(empty_picture(View((1000, 1000), 1.0, 13, 800, 600)), cells)
    for findings in (ruled, Findings(800, 600, cells)):
        summary = reported(findings, 1.0, border=border).summary
        assert summary["count"] / summary["area_mm2"] == pytest.approx(6000 / 0.48, rel=0.01)


def test_the_frame_counts_no_cell_that_the_pictures_edge_cuts():
    cells = cells_at([(9, 300), (400, 9), (791, 300), (400, 591), (11, 11), (779, 579)], 20)
    assert counted(Findings(800, 600, cells), 1.0) == [False] * 4 + [True] * 2


def test_the_frame_keeps_within_an_eyepieces_field():
    picture = cv2.circle(np.zeros((600, 800), np.uint8), (350, 300), 250, 180, -1)
    result = reported(findings_in(picture), 1.0)
    corners = np.concatenate([guide.points for guide in result.guides])
    assert np.hypot(*(corners - (350, 300)).T).max() < 250
    assert 0.1 < result.summary["area_mm2"] < 0.125


def test_a_picture_hardly_larger_than_a_cell_has_no_frame():
    result = reported(Findings(60, 60, cells_at([(30, 30)], 30)), 0.3, **USUAL)
    assert (result.summary["count"], result.summary["cells_per_ml"]) == (1, None)
    assert "too small" in result.warnings[0]


def test_the_border_follows_lines_that_a_phones_lens_has_bent():
    view = View((500, 500), 1.6, 12, 1000, 1000)

    def undistorted(points):
        offsets = points - 500
        return 500 + offsets * (1 - 0.08 * np.square(offsets / 500).sum(axis=-1, keepdims=True))

    pixels = np.mgrid[0.5:1000, 0.5:1000].T
    picture = cv2.remap(empty_picture(view), (undistorted(pixels) - 0.5).astype(np.float32), None, cv2.INTER_LINEAR)
    picture[np.hypot(*(pixels - 500).T) > 495] = 0
    result = reported(findings_in(picture))
    assert result.summary["area_mm2"] == 1
    places = view.to_chamber(undistorted(np.concatenate([guide.points for guide in result.guides])))
    assert np.abs(places - 500).max(axis=1) == pytest.approx(500, abs=3)


def test_guides_show_which_sides_are_in():
    result = reported(findings_in(empty_picture(View((500, 500), 2.0, 0, 800, 600))), border="bottom-left")
    middles = {tuple(np.mean(guide.points, axis=0).round(-1)): guide.kind for guide in result.guides}
    assert middles == {(150, 300): "include", (400, 550): "include", (650, 300): "exclude", (400, 50): "exclude"}
