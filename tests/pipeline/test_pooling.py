"""Fields pool by counts and areas, and the chamber's sides are compared."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.assays.hemocytometer.assay import HEMOCYTOMETER
from appliance.pipeline.pooling import Member, pool_fields, side_difference

SETTINGS = HEMOCYTOMETER.parse_settings({"chamber": "improved-neubauer", "dilution": 2})


def field(number, count, area_mm2, side=1, left_out=False, picture=None):
    summary = {"count": count, "live": count, "dead": 0, "area_mm2": area_mm2}
    return Member(number, picture or str(number), side, left_out, summary)


def pooled(*members):
    return pool_fields(members, HEMOCYTOMETER, SETTINGS)


def test_it_is_all_cells_over_all_area_and_no_mean_of_concentrations():
    assert pooled(field(1, 100, 1), field(2, 20, 0.04)).summary["cells_per_ml"] == pytest.approx(120 / 1.04 * 2e4)


@given(st.lists(st.tuples(st.integers(0, 500), st.floats(0.01, 9)), min_size=1, max_size=8), st.integers(0, 500))
def test_copies_and_fields_that_are_left_out_or_have_no_area_change_nothing(counted, count):
    good = [field(number, *each) for number, each in enumerate(counted)]
    others = [
        field(10, count, 1, picture="0"),
        field(11, count, None),
        field(12, count, 1, left_out=True),
        field(13, count, 1, picture="12"),
        Member(14, None, 1, False, {}),
    ]
    pool = pooled(*good, *others)
    assert pool.summary == pooled(*good).summary
    assert pool.not_pooled == {10: "duplicate", 11: "no area", 12: "left out", 13: "duplicate", 14: "unusable"}


def test_with_no_area_at_all_there_is_a_count_and_no_concentration():
    pool = pooled(field(1, 7, None, side=1), field(2, 70, None, side=2))
    assert (pool.summary["count"], pool.summary["cells_per_ml"], pool.sides) == (77, None, None)
    assert "no concentration" in pool.warnings[0]


@pytest.mark.parametrize(("first", "second", "agree"), [(219, 181, True), (220, 180, False), (0, 0, True)])
def test_equal_sides_may_differ_by_39_in_400(first, second, agree):
    pool = pooled(field(1, first, 1, side=1), field(2, second, 1, side=2))
    assert (pool.sides.difference, pool.sides.agree) == (first - second, agree)
    assert (pool.summary["cells_per_ml"] is None, pool.summary["live_cells_per_ml_high"] is None) == (not agree,) * 2
    assert pool.sides.first["cells_per_ml"] == pytest.approx(first * 2e4)


@pytest.mark.parametrize("areas", [(1, 1), (4, 1), (0.2, 3)])
def test_sides_of_one_suspension_disagree_one_time_in_twenty_whatever_their_areas(areas):
    counts = np.random.default_rng(1).poisson(150 * np.array(areas), (4000, 2))
    assert np.mean([np.greater(*side_difference(each, areas)) for each in counts]) == pytest.approx(0.05, abs=0.012)


def test_fields_of_two_suspensions_are_warned_of_and_those_of_one_are_not():
    assert "differ far more" in pooled(field(1, 19, 0.28), field(2, 59, 0.24)).warnings[0]
    areas = [1, 0.04, 0.5, 1, 0.25]
    for counts in np.random.default_rng(1).poisson(100 * np.array(areas), (300, 5)).tolist():
        assert pooled(*map(field, range(5), counts, areas)).warnings == []
