import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import betaincinv, gammaincinv
from scipy.stats import fisher_exact

from appliance.statistics import binomial_interval, poisson_interval, two_shares_p


def test_intervals_agree_with_printed_tables():
    assert poisson_interval(0) == pytest.approx((0, 3.69), abs=0.005)
    assert poisson_interval(100) == pytest.approx((81.4, 121.6), abs=0.05)
    assert poisson_interval(400) == pytest.approx((361.8, 441.2), abs=0.05)
    assert binomial_interval(8, 200) == pytest.approx((0.017, 0.077), abs=0.0005)


@given(st.integers(1, 30) | st.integers(1, 1_000_000))
def test_the_poisson_interval_is_scipys(count):
    assert poisson_interval(count) == pytest.approx((gammaincinv(count, 0.025), gammaincinv(count + 1, 0.975)))


@given(*[st.integers(0, 5) | st.integers(0, 100_000)] * 2)
def test_the_binomial_interval_is_scipys(hits, misses):
    low = betaincinv(hits, misses + 1, 0.025) if hits else 0
    high = betaincinv(hits + 1, misses, 0.975) if misses else 1
    assert binomial_interval(hits, hits + misses) == pytest.approx((low, high), abs=1e-7)


@given(*[st.integers(0, 8) | st.integers(0, 3000)] * 4)
def test_two_shares_are_tested_as_by_scipy(first, second, first_misses, second_misses):
    expected = fisher_exact([[first, first_misses], [second, second_misses]]).pvalue
    trials = first + first_misses, second + second_misses
    assert two_shares_p((first, second), trials) == pytest.approx(expected, rel=1e-5, abs=1e-12)
