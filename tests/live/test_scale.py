"""A sample with no objective takes its scale from its first field."""

from dataclasses import replace

import pytest

from appliance.assays.findings import FieldReport
from appliance.imaging.frame import Frame
from appliance.live.scale import owes_scale_to_few_cells, scale_from
from appliance.pipeline import Analyser
from appliance.simulation.chamber import SimulatedChamber
from appliance.simulation.view import View

EMPTY, THIN = SimulatedChamber(1, cells_per_ml=1e3), SimulatedChamber(1, cells_per_ml=3e5)
PLAIN, WITH_TRIPLES = View((500, 500), 0.4, width=800, height=600), View((1500, 500), 0.4, width=800, height=600)


def test_an_empty_field_on_plain_ruling_gets_its_area_from_an_earlier_one():
    bare, empty = Analyser("hemocytometer"), Frame(EMPTY.render(PLAIN))
    first = bare.analyse(Frame(THIN.render(WITH_TRIPLES)), "first")
    lost = bare.analyse(empty, "empty")
    assert lost.summary["area_mm2"] is None
    assert scale_from([lost], "area_mm2") is None
    assert not owes_scale_to_few_cells(first, bare, "area_mm2")
    kept = Analyser("hemocytometer", um_per_px=scale_from([lost, first], "area_mm2")).analyse(empty, "empty")
    assert (kept.summary["count"], kept.pixel_size.um_per_px) == (0, pytest.approx(0.4, rel=0.01))
    assert kept.summary["area_mm2"] > 0


@pytest.mark.parametrize(("chamber", "is_held"), [(THIN, True), (SimulatedChamber(1, cells_per_ml=5e6), False)])
def test_a_first_field_may_owe_its_scale_to_its_cells_only_in_a_crowded_sample(chamber, is_held):
    analyser = Analyser("hemocytometer")
    result = analyser.analyse(Frame(chamber.render(WITH_TRIPLES)), "first")
    analyser.assay = replace(
        analyser.assay, report=lambda found, *_: FieldReport([], {"area_mm2": 1 if found.objects else None}, None)
    )
    assert owes_scale_to_few_cells(result, analyser, "area_mm2") == is_held
