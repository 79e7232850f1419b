"""The validation's statistics against published figures, SciPy and simulation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from appliance.errors import UsageError
from appliance.exports.validation.design import read_design
from appliance.exports.validation.estimates import limits_of_agreement, scatter_of, straight_line

# The peak flows of Bland and Altman (Lancet 1986, table 1), whose bias is -2.1 and SD 38.8.
WRIGHT = [494, 395, 516, 434, 476, 557, 413, 442, 650, 433, 417, 656, 267, 478, 178, 423, 427]
MINI = [512, 430, 520, 428, 500, 600, 364, 380, 658, 445, 432, 626, 260, 477, 259, 350, 451]


def covered(estimates, truth):
    return np.mean([each.low <= truth <= each.high for each in estimates])


def test_the_limits_of_the_published_example():
    differences = np.subtract(WRIGHT, MINI).tolist()
    found = limits_of_agreement(differences)
    assert (found.bias.value, found.sd) == pytest.approx((-2.1, 38.8), abs=0.05)
    assert (found.lower.value, found.upper.value) == pytest.approx((-78.10, 73.86), abs=0.01)
    assert (found.bias.low, found.bias.high) == pytest.approx(stats.ttest_1samp(differences, 0).confidence_interval())


def test_the_limits_intervals_hold_the_truth_95_times_in_100_with_few_fields():
    found = [limits_of_agreement(each) for each in np.random.default_rng(0).normal(2, 3, (1000, 6)).tolist()]
    for name, truth in {"bias": 2, "lower": 2 - 1.96 * 3, "upper": 2 + 1.96 * 3}.items():
        assert covered([getattr(each, name) for each in found], truth) == pytest.approx(0.95, abs=0.02)


@given(st.integers(0, 1000), st.sampled_from([1e-9, 1, 1e9]))
def test_the_line_is_scipys_in_any_unit(seed, unit):
    rng = np.random.default_rng(seed)
    x, y = unit * rng.random(7), 1e6 * rng.random(7)
    line, theirs = straight_line(x.tolist(), y.tolist()), stats.linregress(x, y)
    ours = line.slope.value, line.intercept.value, line.r_squared
    assert ours == pytest.approx((theirs.slope, theirs.intercept, theirs.rvalue**2))


def test_the_lines_intervals_hold_for_counts_which_scatter_unevenly():
    x = np.repeat([1, 0.5, 0.25, 0.125, 0.0625], 3)
    lines = [straight_line(x.tolist(), y) for y in np.random.default_rng(0).poisson(400 * x, (1000, 15)).tolist()]
    assert 0.9 < covered([each.slope for each in lines], 400) < 0.98
    assert 0.92 < covered([each.intercept for each in lines], 0) < 0.99


def test_the_scatter_is_scipys():
    counts = [90, 110, 104, 81, 130]
    found = scatter_of([1e4 * each for each in counts], counts)
    assert (found.cv.value, found.floor) == pytest.approx((stats.variation(counts, ddof=1), 103**-0.5))
    assert found.p_value == pytest.approx(stats.chisquare(counts).pvalue)


def test_a_perfect_counter_sits_on_the_floor_over_unequal_volumes():
    volumes = np.array([1, 1, 2, 2, 3, 4])
    counts = np.random.default_rng(0).poisson(60 * volumes, (1000, 6))
    found = [scatter_of((each / volumes).tolist(), each.tolist()) for each in counts]
    floor = np.mean([each.floor for each in found])
    assert np.sqrt(np.mean([each.cv.value**2 for each in found])) == pytest.approx(floor, rel=0.03)
    assert np.mean([each.p_value < 0.05 for each in found]) == pytest.approx(0.05, abs=0.02)
    assert covered([each.cv for each in found], floor) == pytest.approx(0.95, abs=0.03)


def test_values_that_do_not_scatter_get_no_interval():
    assert limits_of_agreement([0] * 6).upper.high is None
    assert straight_line([1, 2, 4], [3, 6, 12]).slope.high is None
    assert straight_line([1, 2, 4], [3, 3, 3]).r_squared is None
    assert scatter_of([7.0] * 3, [7] * 3).cv.high is None


@pytest.mark.parametrize("text", ["7=0.25", " 7 = 1/4", "7=0,25", "7=0,250", "7=.25", "7=2.5E-1"])
def test_a_level_is_read_as_people_type_it(text):
    assert read_design([text], ["1, 2 3"], None, None).series == {7: 0.25}


@pytest.mark.parametrize("text", ["7", "7=", "7=1:4", "7=1/0", "7=-1", "7=nan", "7=1e999", "7=1,000", "x=1", "7=25%"])
def test_a_level_that_could_be_misread_is_refused(text):
    with pytest.raises(UsageError, match="7=1/4"):
        read_design([text], [], None, None)
