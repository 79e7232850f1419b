import json
from dataclasses import asdict, replace

import pytest

from appliance.assays.findings import Findings
from appliance.assays.hemocytometer.assay import HEMOCYTOMETER
from appliance.assays.hemocytometer.report import ASSUMED_DIAMETER
from appliance.simulation.view import View
from tests.assays.hemocytometer.fields import USUAL, cells_at, empty_picture, findings_in, reported, simulated

SQUARE = View((500, 500), 2.0, 0, 800, 600)


@pytest.fixture(scope="module")
def hundred_cells():
    centres = [(200 + 40 * column, 100 + 40 * row) for column in range(10) for row in range(10)]
    cells = [replace(each, label="dead") if each.id <= 10 else each for each in cells_at(centres, 8)]
    return findings_in(empty_picture(SQUARE), cells + cells_at([(215, 115)], 4, "debris"))


def pooled(*results):
    return HEMOCYTOMETER.pool([each.summary for each in results], HEMOCYTOMETER.parse_settings(USUAL))


def test_a_square_millimetre_gives_the_textbook_numbers(hundred_cells):
    result = reported(hundred_cells, **USUAL)
    expected = {
        "count": 100,
        "live": 90,
        "dead": 10,
        "area_mm2": 1,
        "cells_per_ml": 2e6,
        "cells_per_ml_low": 1.627e6,
        "cells_per_ml_high": 2.433e6,
        "live_cells_per_ml": 1.8e6,
        "viability": 0.9,
        "viability_low": 0.824,
        "viability_high": 0.951,
        "diameter_um": 16,
        "in_clumps": 0,
    }
    assert {key: result.summary[key] for key in expected} == pytest.approx(expected, rel=0.002)
    assert result.warnings == []
    assert not result.objects[-1].counted


def test_a_report_is_plain_data_with_every_declared_quantity(hundred_cells):
    for findings in (hundred_cells, Findings(10, 10, [])):
        result = reported(findings, **USUAL)
        json.dumps(asdict(result), allow_nan=False)
        assert {each.key for each in HEMOCYTOMETER.quantities} <= set(result.summary) <= set(pooled(result))


@pytest.mark.parametrize(("known", "wanted"), [("chamber", "dilution"), ("dilution", "chamber")])
def test_chamber_and_dilution_are_never_assumed(hundred_cells, known, wanted):
    result = reported(hundred_cells, **{known: USUAL[known]})
    assert (result.summary["count"], result.summary["area_mm2"], result.summary["cells_per_ml"]) == (100, 1, None)
    assert wanted in result.warnings[0]
    assert known not in result.warnings[0]


def test_without_a_dye_there_is_no_viability(hundred_cells):
    result = reported(hundred_cells, dye="no", **USUAL)
    assert {each.label for each in result.objects} == {"cell", "debris"}
    assert [result.summary[key] for key in ("live", "dead", "viability", "live_cells_per_ml")] == [None] * 4
    assert result.summary["cells_per_ml"] == pytest.approx(2e6)


def test_an_empty_square_is_a_finding_of_zero_with_an_upper_limit():
    summary = reported(findings_in(empty_picture(SQUARE)), **USUAL).summary
    assert (summary["count"], summary["cells_per_ml"], summary["viability"]) == (0, 0, None)
    assert summary["cells_per_ml_high"] == pytest.approx(3.69 * 2e4, rel=0.001)


def test_with_no_scale_all_cells_count_and_lengths_stay_in_pixels():
    result = reported(Findings(400, 300, cells_at([(2, 2), (100, 100), (110, 100), (399, 299)], 10)), **USUAL)
    assert [each.measures for each in result.objects] == [{"diameter_px": 10, "clump_size": n} for n in (1, 2, 2, 1)]
    assert [result.summary[key] for key in ("count", "in_clumps", "diameter_um", "cells_per_ml")] == [
        4,
        0.5,
        None,
        None,
    ]
    assert result.guides == []


def test_search_windows_are_not_reported_as_diameters():
    findings = Findings(400, 300, cells_at([(100, 100), (125, 100)], 30), {ASSUMED_DIAMETER: 12})
    result = reported(findings, 1.0)
    assert result.summary["diameter_um"] is None
    assert [each.measures for each in result.objects] == [{"clump_size": 1}] * 2


def test_fields_pool_by_cells_over_area_not_by_their_concentrations(hundred_cells):
    small = reported(Findings(120, 120, cells_at([(40, 40), (70, 70)], 10)), 1.0, **USUAL)
    sample = pooled(reported(hundred_cells, **USUAL), small)
    assert sample["cells_per_ml"] == pytest.approx(102 * 2e4 / (1 + small.summary["area_mm2"]))
    assert sample["viability"] == pytest.approx(92 / 102)


def test_an_empty_field_adds_its_area_and_one_of_unknown_area_adds_nothing(hundred_cells):
    empty, unscaled = findings_in(empty_picture(SQUARE)), Findings(400, 300, cells_at([(50, 50)], 10))
    sample = pooled(*(reported(each, **USUAL) for each in (hundred_cells, empty, unscaled)))
    assert [sample[key] for key in ("count", "fields", "cells_per_ml", "live_cells_per_ml")] == [100, 2, 1e6, 9e5]
    assert "leaving out 1" in sample["counted_in"]


def test_a_field_of_undyed_cells_withholds_the_samples_viability(hundred_cells):
    assert pooled(reported(hundred_cells), reported(hundred_cells, dye="no"))["viability"] is None


def test_no_fields_are_not_a_count_of_zero():
    assert pooled()["count"] is None


def test_the_four_corners_of_a_simulated_filling_recover_its_concentration():
    views = [replace(SQUARE, centre_um=(x, y), rotation_deg=3) for x in (500, 2500) for y in (500, 2500)]
    sample = pooled(*(reported(simulated(view, cells_per_ml=3e6, viability=0.8), **USUAL) for view in views))
    assert sample["area_mm2"] == 4
    assert sample["cells_per_ml_low"] < 3e6 < sample["cells_per_ml_high"]
    assert sample["viability_low"] < 0.8 < sample["viability_high"]
