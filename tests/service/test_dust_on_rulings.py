"""A dark ruling that is centred by hand lies at nearly the same place in every field."""

import cv2
import numpy as np
import pytest

from appliance.daemon.health import dust

SPECK = 132, 90  # where a line mostly lies


def shade(rng, specks):
    marks = np.zeros((300, 400), np.uint8)
    (x, y), tilt = rng.normal(0, 7, 2), rng.normal(0, 2)
    for at in range(40, 400, 90):
        cv2.line(marks, np.intp((at + x - tilt, 0)), np.intp((at + x + tilt, 300)), 2, 5)
        cv2.line(marks, np.intp((0, at + y + tilt)), np.intp((400, at + y - tilt)), 2, 5)
    for centre in rng.integers(0, (400, 300), (150, 2)).tolist():
        cv2.circle(marks, centre, 3, 2, 1)
    for centre in specks:
        cv2.circle(marks, centre, 4, 3, -1)
    return marks


@pytest.mark.parametrize("specks", [[], [SPECK]])
def test_its_bits_are_no_dust_and_a_speck_on_it_is(specks):
    for rng in map(np.random.default_rng, range(4)):
        found = np.reshape(dust.specks_in([shade(rng, specks) for _ in range(dust.FIELDS)]), (-1, 2)) * (400, 300)
        np.testing.assert_allclose(found, np.reshape(specks, (-1, 2)), atol=3)
