import numpy as np
import pytest

from appliance.chambers import CHAMBERS
from appliance.simulation.chamber import SimulatedChamber
from appliance.simulation.ruling import DARK, draw_ruling
from appliance.simulation.view import View

VIEW = View(width=400, height=300, rotation_deg=20)


@pytest.mark.parametrize("name", ["improved-neubauer", "fuchs-rosenthal"])
def test_the_filling_has_the_concentration_and_viability_asked_for(name):
    contents = SimulatedChamber(cells_per_ml=6e6, dilution=3, viability=0.7, chamber=name).contents
    labels = contents.labels[((contents.centres_um >= 0) & (contents.centres_um < 4000)).all(axis=1)].tolist()
    cells = labels.count("live") + labels.count("dead")
    assert cells * 3 * 1000 / (16 * CHAMBERS[name].depth_mm) == pytest.approx(6e6, rel=0.05)
    assert labels.count("live") / cells == pytest.approx(0.7, abs=0.03)


def test_a_seed_repeats_its_picture_and_exposures_differ_by_noise_alone():
    picture = SimulatedChamber(seed=3).render(VIEW)
    assert np.array_equal(picture, SimulatedChamber(seed=3).render(VIEW))
    assert 1 < np.std(picture.astype(int) - SimulatedChamber(seed=3).render(VIEW, exposure=1)) < 4


def test_dead_cells_are_drawn_where_the_truth_puts_them():
    chamber = SimulatedChamber(viability=0.5, cells_per_ml=4e6, ruling=None)
    red = chamber.render(VIEW)[..., 0]
    middles = {"live": [], "dead": [], "debris": []}
    for each in chamber.truth(VIEW):
        middles[each.label].append(red[int(each.centre[1]), int(each.centre[0])])
    assert max(middles["dead"]) < np.median(red) < min(middles["live"])


def test_an_empty_chamber_renders():
    chamber = SimulatedChamber(cells_per_ml=0, debris_per_mm2=0)
    assert chamber.truth(VIEW) == []
    assert chamber.render(VIEW).shape == (300, 400, 3)


def test_lines_are_drawn_at_their_places_and_end_with_the_ruling():
    view = View(centre_um=(0, 0), um_per_px=2, width=600, height=600)
    light = draw_ruling(CHAMBERS["makler"], view, DARK)
    darkness = 1 - light[325, 340:360]
    assert darkness @ np.arange(340.5, 360) / darkness.sum() == pytest.approx(350, abs=0.1)
    assert (light[:240] == 1).all()
