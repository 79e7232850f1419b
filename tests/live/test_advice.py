import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.live.advice import advise, cells_for
from appliance.statistics import poisson_interval


def pooled(count, area_mm2, diameter_um=15.0):
    return {"count": count, "area_mm2": area_mm2, "diameter_um": diameter_um, "cells_per_ml": area_mm2 and 1.0}


@given(st.floats(0.02, 0.5))
def test_precision_is_reached_at_the_first_count_whose_interval_is_that_tight(wanted):
    enough = cells_for(wanted)
    assert poisson_interval(enough)[1] <= enough * (1 + wanted)
    assert [advise(pooled(count, 4), 2, wanted).is_precise for count in (enough - 1, enough)] == [False, True]


def test_a_withheld_concentration_is_never_precise():
    assert not advise(pooled(5000, None), 2).is_precise


@pytest.mark.parametrize(
    ("summary", "density", "dilution"),
    [
        (pooled(100, 1), "suitable", None),
        (pooled(1000, 1), "dense", 20),
        (pooled(1000, 1, diameter_um=5), "suitable", None),
        (pooled(20, 4), "thin", 0.1),
        (pooled(0, 0.04, None), "suitable", None),  # too little seen to say
        (pooled(0, 1, None), "thin", 0.1),
        ({}, None, None),
    ],
)
def test_the_density_is_judged_and_a_dilution_named(summary, density, dilution):
    advice = advise(summary, 2)
    assert (advice.density, advice.dilution) == (density, dilution)


@given(st.floats(0.5, 2e4), st.sampled_from([2, 10, 100]))
def test_the_dilution_named_would_suit(per_mm2, dilution):
    if suits := advise(pooled(round(50 * per_mm2), 50), dilution).dilution:
        assert advise(pooled(round(5 * per_mm2 * dilution / suits), 5), suits).density == "suitable"


def test_enough_cells_with_no_concentration_are_not_precise():
    advice = advise({"count": 900, "cells_per_ml": None}, 2)
    assert not advice.is_precise
    assert "no concentration" in advice.messages[0]
