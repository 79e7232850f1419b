"""The paper's method with its shipped classifier."""

import numpy as np
import pytest

from appliance.assays.hemocytometer.paper.detector import MODEL_NAME, find_cells
from appliance.evaluation.dataset import read_dataset
from appliance.evaluation.detection import detection_scores, tally
from appliance.imaging.frame import Frame
from appliance.imaging.reading import open_image
from appliance.simulation.chamber import SimulatedChamber
from appliance.simulation.ruling import BRIGHT, DARK
from appliance.simulation.view import View
from appliance.vision.network import shipped_network


@pytest.fixture
def classifier():
    return shipped_network(MODEL_NAME)


@pytest.mark.parametrize(("um_per_px", "misjudged"), [(1.2, 1.0), (0.5, 0.85), (0.5, 1.15)])
def test_cells_are_found_at_any_magnification_from_a_rough_diameter(classifier, um_per_px, misjudged):
    chamber = SimulatedChamber(cells_per_ml=4e6, dye=False)
    view = View(um_per_px=um_per_px, width=round(480 / um_per_px), height=round(360 / um_per_px))
    cells = find_cells(Frame(chamber.render(view)), classifier, misjudged * chamber.diameter_um / um_per_px)
    truth = chamber.truth(view)
    boxes = np.array([(each.x, each.y, each.width, each.height) for each in truth])
    assert detection_scores([tally(cells, boxes, [each.label for each in truth])])["f1"] > 0.85
    assert [cell.id for cell in cells] == list(range(1, len(cells) + 1))
    assert {cell.label for cell in cells} == {"cell"}


@pytest.mark.parametrize("ruling", [BRIGHT, DARK, None])
def test_an_empty_chamber_has_no_cells(classifier, ruling):
    chamber = SimulatedChamber(cells_per_ml=0, debris_per_mm2=0, ruling=ruling, noise=5)
    view = View(centre_um=(1000, 1000), rotation_deg=3, width=400, height=300)
    assert find_cells(Frame(chamber.render(view)), classifier, 15) == []


@pytest.mark.parametrize("shape", [(1, 1), (3, 200), (200, 3, 3)])
def test_a_frame_smaller_than_a_cell_has_none(classifier, shape):
    assert find_cells(Frame(np.random.default_rng(0).integers(0, 4096, shape, np.uint16)), classifier, 30) == []


def test_real_blood_cells_are_found(classifier, shared_data):
    tallies = []
    for image in read_dataset(shared_data / "hemocytometer-blood-neubauer", "val")[::4]:
        cells = find_cells(open_image(image.path.read_bytes()).frame(0), classifier, 30)
        tallies.append(tally(cells, image.boxes, image.labels))
    assert detection_scores(tallies)["f1"] > 0.85
