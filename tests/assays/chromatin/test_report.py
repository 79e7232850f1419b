"""Which nuclei count, in what units, and how fields add up."""

import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from appliance.assays.chromatin.assay import CHROMATIN
from appliance.assays.chromatin.measures import WITHHELD_FOR
from appliance.assays.findings import LEFT_OUT_FOR, NEEDS_REVIEW
from appliance.pipeline.review import Add, Relabel, replay
from tests.assays.chromatin.nuclei import SETTINGS, findings_of, in_a_row, nucleus, report_of, with_tiny_nuclei


def _row(*granules, **how):
    return in_a_row([nucleus(granules=each, um_per_px=0.1, **how) for each in granules])


@pytest.fixture(scope="module")
def field():
    """A nucleus cut by the edge, two whole ones and a leukocyte."""
    pixels, ids = _row(5, 10, 30, 50)
    return findings_of(pixels[:, 60:], ids[:, 60:], leukocytes=[4])


def test_leukocytes_and_cut_nuclei_are_shown_but_not_measured(field):
    report = report_of(field, 0.1)
    cut, _, _, leukocyte = report.objects
    assert [report.summary[key] for key in ("count", "measured", "leukocytes", "granules")] == [2, 2, 1, 20]
    assert (cut.counted, cut.measures) == (False, {LEFT_OUT_FOR: "cut by the edge"})
    assert (leukocyte.label, leukocyte.counted, leukocyte.measures) == ("leukocyte", False, {})
    assert [set(field.parts_mask[field.id_mask == number]) for number in (1, 2, 4)] == [{1}, {1, 2}, {0}]
    assert report.warnings == []
    assert json.loads(json.dumps(asdict(report), allow_nan=False))["summary"] == report.summary


def test_a_crop_counts_its_middle_nucleus_alone_whatever_it_looks_like():
    pixels, ids = _row(5, 10, 30)
    report = report_of(findings_of(pixels, ids, crop=True, leukocytes=[2]))
    assert [each.counted for each in report.objects] == [False, True, False]
    assert (report.summary["granules"], report.summary[NEEDS_REVIEW]) == (10, True)
    assert "may be a leukocyte" in report.warnings[-1]


def test_a_cut_nucleus_is_measured_only_as_a_crop():
    planted = nucleus()
    pixels, mask = planted.pixels[50:], planted.mask[50:]
    assert "crop=true" in report_of(findings_of(pixels, mask)).warnings[0]
    assert report_of(findings_of(pixels, mask, crop=True)).summary["granules"] > 50


def test_results_stay_in_pixels_until_the_pixel_size_is_known(field):
    in_pixels, in_um = report_of(field), report_of(field, 0.1)
    assert in_pixels.summary["nearest_um"] is None
    assert "in pixels" in in_pixels.warnings[0]
    assert in_um.summary["nearest_um"] == pytest.approx(0.1 * in_pixels.summary["nearest_px"], abs=1e-3)
    assert in_um.objects[1].measures["granule_area_um2_2"] == in_pixels.objects[1].measures["granule_area_px_2"] / 100
    assert not [key for key in in_um.objects[1].measures if "_px" in key]


def test_a_coarse_pixel_size_given_later_withholds_the_granules(field):
    report = report_of(field, 1.0)
    assert (report.summary["granules"], report.objects[1].measures["granules_4"]) == (None, None)
    assert report.summary["area_um2"] > 0
    assert "2 of 2 nuclei: too coarsely imaged" in report.warnings[0]


def test_corrections_move_the_count_and_the_means(field):
    edits = [
        Relabel(kind="relabel", object_id=2, label="leukocyte"),
        Relabel(kind="relabel", object_id=4, label="nucleus"),
        Add(kind="add", x=5, y=5, label="nucleus"),
    ]
    report = report_of(replay(field, edits)[0], 0.1)
    assert [report.summary[key] for key in ("count", "measured", "granules")] == [3, 1, 30]
    assert "review" in report.objects[-1].measures[WITHHELD_FOR]


def test_an_empty_field_counts_zero_and_has_no_means():
    summary = report_of(findings_of(np.full((40, 40), 200, np.uint8), np.zeros((40, 40)))).summary
    assert (summary["count"], summary["granules"]) == (0, None)
    assert {each.key for each in CHROMATIN.quantities} <= set(summary) >= set(CHROMATIN.pool([], SETTINGS))


def test_a_sample_is_the_mean_over_its_nuclei_not_its_fields():
    whole = findings_of(*_row(0, 1, 10, 30))
    parts = [replace(whole, objects=objects) for objects in (whole.objects[:3], whole.objects[3:], [])]
    pooled = CHROMATIN.pool([report_of(each, 0.1).summary for each in parts], SETTINGS)
    assert pooled == pytest.approx(report_of(whole, 0.1).summary, abs=2e-4)


@pytest.mark.parametrize(("um_per_px", "method"), [(0.2, "net"), (None, "net"), (0.1, "paper")])
def test_unlike_fields_are_counted_but_not_averaged(field, um_per_px, method):
    other = report_of(replace(field, context=field.context | {"method": method}), um_per_px)
    pooled = CHROMATIN.pool([report_of(field, 0.1).summary, other.summary], SETTINGS)
    assert (pooled["count"], pooled["granules"], pooled["area_um2"]) == (4, None, None)


@pytest.mark.parametrize(("measured", "tiny", "granules"), [(1, 3, 30), (3, 3, 30), (2, 3, None), (1, 6, None)])
def test_granule_means_need_half_of_five_or_more_nuclei(measured, tiny, granules):
    report = report_of(with_tiny_nuclei(measured, tiny), 0.1)
    assert (report.summary["granules"], report.objects[0].measures["granules"]) == (granules, 30)
    assert report.summary["area_um2"] > 0
    assert ("under half" in report.warnings[-1]) == (granules is None)


@pytest.mark.parametrize(("without", "granules"), [(1, 30), (2, None)])
def test_a_samples_granule_means_need_half_of_all_its_nuclei(without, granules):
    fields = [with_tiny_nuclei(3, 0), *[with_tiny_nuclei(0, 2)] * without]
    pooled = CHROMATIN.pool([report_of(each, 0.1).summary for each in fields], SETTINGS)
    assert (pooled["measured"], pooled["granules"], pooled["area_um2"] > 0) == (3, granules, True)


def test_finds_far_too_small_for_nuclei_have_no_means_and_ask_for_review():
    report = report_of(with_tiny_nuclei(0, 6), 0.04)
    assert (report.summary["area_um2"], report.summary[NEEDS_REVIEW]) == (None, True)
    assert "crop=true" in report.warnings[-1]


def test_granules_taken_for_nuclei_have_no_means_even_without_a_pixel_size():
    pixels = nucleus().pixels
    ids = np.zeros(pixels.shape[:2], int)
    for number in range(1, 4):
        ids[40:46, 30 + 10 * number : 36 + 10 * number] = number
    report = report_of(findings_of(pixels, ids))
    assert (report.summary["area_px"], report.summary[NEEDS_REVIEW]) == (None, True)
    assert "crop=true" in report.warnings[-1]
