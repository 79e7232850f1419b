"""The microscope's health, on drawn fields whose faults are known."""

import cv2
import numpy as np
import pytest

from appliance.daemon.health import dust
from appliance.daemon.health.drift import MEASURES, Day, judge
from appliance.daemon.health.light import light_of
from appliance.imaging.frame import Frame
from benchmarks.drifting import Wear, speck_places

BRIGHTNESS = next(each for each in MEASURES if each.key == "brightness")


def field(seed, size=(300, 400)):
    """Dark cells on grey glass, too dim for the tests' disc counter."""
    rng = np.random.default_rng(seed)
    pixels = np.full(size, 130, np.uint8)
    for y, x in rng.integers(0, size, (25, 2)).tolist():
        cv2.circle(pixels, (x, y), 6, 60, 2)
    return cv2.add(cv2.GaussianBlur(pixels, (0, 0), 0.8), rng.integers(0, 4, size, np.uint8))


def state_after(values):
    return judge(BRIGHTNESS, [Day(f"{number:04}", value, 5) for number, value in enumerate(values)]).state


@pytest.mark.parametrize("scatter", [0.005, 0.03])
def test_steady_runs_are_not_flagged_and_slow_and_sudden_drifts_are(scatter):
    for seed in range(20):
        steady = np.random.default_rng(seed).normal(0.6, 0.6 * scatter, 60)
        assert {state_after(steady[:end]) for end in range(7, 61)} == {"steady"}
        assert state_after(steady * np.linspace(1, 0.7, 60)) == "drifting"
        assert state_after([*steady, *(1.3 * steady[:3])]) == "drifting"


def test_one_bad_day_is_no_drift_and_a_few_days_are_no_verdict():
    assert state_after([0.6] * 10 + [0.1]) == "steady"
    assert state_after([0.6] * 3 + [0.1] * 3) == "learning"


def test_dust_is_what_stays_put_in_different_fields():
    def specks(wear):
        return dust.specks_in([dust.shade_of(Frame(wear.applied(field(seed)))) for seed in range(12)])

    assert specks(Wear()) == []
    assert np.allclose(sorted(specks(Wear(specks=3))), sorted(speck_places(3)), atol=0.01)


@pytest.mark.parametrize("wear", [Wear(), Wear(blur=1.5), Wear(lamp=0.6)])
def test_the_same_field_again_is_not_new_so_its_cells_are_never_dust(wear):
    first = [dust.shade_of(Frame(field(0)))]
    assert not dust.is_new_field(dust.shade_of(Frame(wear.applied(field(0)))), first)
    assert dust.is_new_field(dust.shade_of(Frame(wear.applied(field(1)))), first)


def test_light_is_measured_on_the_raw_values_at_any_depth():
    assert light_of(Frame(field(0))) == pytest.approx((132 / 255, 1), abs=0.02)
    assert light_of(Frame(field(0).astype(np.uint16) * 128))[0] == pytest.approx(66 / 255, abs=0.01)
    assert light_of(Frame(Wear(far_side=0.7).applied(field(0))))[1] == pytest.approx(0.73, abs=0.03)
