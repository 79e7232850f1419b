import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.live.landmarks import Landmarks, compare

SIZE = np.array([1600.0, 1200.0])
seeds, densities = st.integers(0, 10**6), st.sampled_from([30, 100, 600])


def seen(rng, slide, corner, dust) -> Landmarks:
    """As a detector would: a twentieth missed, and the rest a little off."""
    points = slide[rng.random(len(slide)) > 0.05] - corner
    points = np.concatenate([points[((points > 0) & (points < SIZE)).all(axis=1)], dust])
    return Landmarks(points + rng.normal(0, 0.6, points.shape), np.full(len(points), 15.0), SIZE)


@given(seeds, densities, st.floats(20, 800), st.floats(-500, 500), st.integers(0, 10))
def test_an_overlap_is_found_whatever_the_dust(seed, density, right, down, specks):
    rng = np.random.default_rng(seed)
    slide, dust = rng.uniform(-SIZE, 2 * SIZE, (9 * density, 2)), rng.uniform(0, SIZE, (specks, 2))
    found = compare(seen(rng, slide, (right, down), dust), seen(rng, slide, (0, 0), dust))
    assert found.offset == pytest.approx((right, down), abs=3)


@given(seeds, densities, st.integers(0, 10))
def test_other_cells_under_the_same_dust_are_no_match(seed, density, specks):
    rng = np.random.default_rng(seed)
    dust = rng.uniform(0, SIZE, (specks, 2))
    found = compare(*(seen(rng, rng.uniform(0, SIZE, (density, 2)), (0, 0), dust) for _ in range(2)))
    assert found.offset is None
    assert not found.is_unmoved


def test_one_pair_of_touching_cells_is_not_taken_for_another():
    pair = np.array([(0.0, 0.0), (15.0, 0.0)])
    assert compare(*(Landmarks(pair + at, np.full(2, 15.0), SIZE) for at in (200, 700))).offset is None
