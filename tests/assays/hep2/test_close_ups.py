"""What the classifiers are shown depends on the cell alone."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.assays.hep2.close_ups import close_up, network_input
from appliance.assays.hep2.texture import texture_of
from tests.assays.hep2.wells import exposed, glow

PLANE = exposed(glow("speckled"), 100).astype(np.float32)
CENTRE, DIAMETER = (164, 164), 52


@given(st.sampled_from([1, 4, 16]), st.integers(0, 30000))
def test_gain_and_offset_change_neither_input(gain, offset):
    plain, other = (close_up(plane, CENTRE, DIAMETER) for plane in (PLANE, PLANE * gain + offset))
    assert np.abs(network_input([plain]) - network_input([other])).max() < 0.01
    assert np.abs(texture_of(plain) - texture_of(other)).max() < 0.05


@pytest.mark.parametrize("zoom", [2, 5])
def test_an_enlarged_cell_gives_the_same_close_up(zoom):
    enlarged = cv2.resize(PLANE, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    closer = close_up(enlarged, (zoom * CENTRE[0], zoom * CENTRE[1]), zoom * DIAMETER)
    assert np.corrcoef(close_up(PLANE, CENTRE, DIAMETER).ravel(), closer.ravel())[0, 1] > 0.99


def test_a_blank_close_up_gives_finite_numbers():
    blank = close_up(np.full((9, 9), 7, np.float32), (4, 4), 6)
    assert np.isfinite(network_input([blank])).all()
    assert np.isfinite(texture_of(blank)).all()
