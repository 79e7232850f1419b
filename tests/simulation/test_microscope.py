import numpy as np
import pytest

from appliance.simulation.chamber import SimulatedChamber
from appliance.simulation.microscope import Microscope
from appliance.simulation.stage import StageCommand
from appliance.simulation.view import View


def run(microscope, seconds):
    for _ in range(int(seconds * 25)):
        microscope.advance(1 / 25)
        yield microscope.state


def test_its_picture_is_the_chambers_own_at_its_view():
    chamber = SimulatedChamber(3, noise=0)
    microscope = Microscope(chamber, View((-40.3, 1020.7), rotation_deg=2, width=640, height=480))
    difference = np.abs(microscope.photograph().astype(int) - chamber.render(microscope.view))
    assert difference.mean() < 0.5


def test_it_tours_with_pauses_and_then_says_that_the_sample_is_another():
    states = list(run(Microscope(SimulatedChamber(1), View(width=64, height=64)), 45))
    places = [(state.x_um, state.y_um) for state in states]
    assert sum(places.count(place) > 25 for place in set(places)) >= 8
    assert states[0].filling != states[-1].filling


def test_a_command_takes_it_over_until_it_is_handed_back():
    microscope = Microscope(SimulatedChamber(1), View(width=64, height=64))
    microscope.obey(StageCommand(right_um=300, down_um=-100, focus_um=20))
    *_, state = run(microscope, 40)
    assert (state.x_um, state.y_um, state.defocus_um) == pytest.approx((800, 400, 20))
    assert (state.filling, state.is_automatic) == (1, False)
    microscope.obey(StageCommand(automatic=True))
    *_, state = run(microscope, 5)
    assert state.x_um > 1000
    assert state.defocus_um == 0
