import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.live.slide_map import overlap_depth

SQUARE = np.array([(0, 0), (1000, 0), (1000, 1000), (0, 1000)], float)
steps = st.sampled_from([-1000, 0, 1000]) | st.floats(-1500, 1500)


@given(steps, steps, st.floats(0, 7))
def test_squares_overlap_by_their_depth_at_any_angle_and_not_when_they_share_an_edge(right, down, angle):
    turn = np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))])
    depth = overlap_depth(SQUARE @ turn, (SQUARE + np.array([right, down])) @ turn)
    assert depth == pytest.approx(1000 - max(abs(right), abs(down)), abs=1e-6)
