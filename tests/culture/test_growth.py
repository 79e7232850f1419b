from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from appliance.culture.growth import Point, doubling_time
from appliance.statistics import poisson_interval

START = datetime(2026, 3, 2, tzinfo=UTC)


def points(*counts, every_h=24):
    times = [START + timedelta(hours=every_h * index) for index in range(len(counts))]
    return [Point(0, time, count, *poisson_interval(int(count))) for time, count in zip(times, counts, strict=True)]


def test_a_perfect_line_still_has_the_uncertainty_of_its_counts():
    doubling = doubling_time(points(100, 200, 400))
    assert (doubling.hours, doubling.first_value, doubling.last_value) == pytest.approx((24, 100, 400))
    assert doubling.hours_low < 22 < 26 < doubling.hours_high


def test_the_interval_holds_the_truth_despite_pipetting_error():
    random = np.random.default_rng(1)
    means = 80 * 2 ** (24 * np.arange(5) / 20)
    fits = [doubling_time(points(*random.poisson(means * random.lognormal(0, 0.1, 5)))) for _ in range(200)]
    assert np.mean([fit.hours_low < 20 < fit.hours_high for fit in fits]) >= 0.93


@pytest.mark.parametrize(
    ("counted", "cause"),
    [
        (points(), "an hour"),
        (points(100, 200, every_h=0.1), "an hour"),
        (points(0, 100), "zero"),
        (points(100, 400, 100, 400, 1600), "split"),
        (points(100, 105), "no steady growth"),
    ],
)
def test_a_doubling_time_that_cannot_be_trusted_is_withheld(counted, cause):
    assert cause in doubling_time(counted)
