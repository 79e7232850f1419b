"""A moved counted area and size gates."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.assays.findings import Findings, FoundObject, Region
from appliance.assays.hemocytometer.assay import HEMOCYTOMETER
from appliance.assays.hemocytometer.ruling.detect import survey
from appliance.errors import UsageError
from appliance.imaging.frame import PixelSize
from appliance.simulation.chamber import SimulatedChamber
from appliance.simulation.view import View

USUAL = {"chamber": "improved-neubauer", "dilution": 2}
ONE_UM = PixelSize(1, "user")
# A cell every 20 µm: 2,500 to the mm². Every other column's are 6 µm across, the rest 10.
LATTICE = [(20 * column + 10, 20 * row + 10, 6 if column % 2 else 10) for column in range(40) for row in range(30)]
FIELD = Findings(
    800, 600, [FoundObject(n, x - d / 2, y - d / 2, d, d, "live", 1) for n, (x, y, d) in enumerate(LATTICE)]
)


def report(findings=FIELD, pixel_size=ONE_UM, **settings):
    return HEMOCYTOMETER.report(findings, HEMOCYTOMETER.parse_settings(USUAL | settings), pixel_size)


@given(st.integers(0, 400), st.integers(0, 200), st.sampled_from([1, 5, 30, 255, 400]), st.sampled_from([1, 255, 400]))
def test_count_and_area_move_together(x, y, width, height):
    moved = report(replace(FIELD, region=Region(x, y, width, height)))
    counted = [each.centre for each in moved.objects if each.counted]
    assert all(x <= across <= x + width and y <= down <= y + height for across, down in counted)
    if min(width, height) > 100:
        assert moved.summary["count"] / moved.summary["area_mm2"] == pytest.approx(2500, rel=0.15)
    else:
        assert moved.summary["cells_per_ml"] is None


def test_on_a_ruling_the_whole_squares_inside_the_region_count():
    pixels = SimulatedChamber().render(View((500, 500)))
    height, width = pixels.shape[:2]
    ruled = Findings(width, height, [], survey(pixels).to_json())
    half = report(replace(ruled, region=Region(0, 0, width * 0.53, height)), None)
    assert (report(ruled, None).summary["area_mm2"], half.summary["area_mm2"]) == (1, 0.5)


def test_gates_leave_out_sizes_and_keep_the_area():
    whole, small, large = report(), report(max_diameter_um=8), report(min_diameter_um=8)
    assert small.summary["count"] + large.summary["count"] == whole.summary["count"]
    assert (small.summary["diameter_um"], large.summary["area_mm2"]) == (6, whole.summary["area_mm2"])
    assert sum("outside_gate" in each.measures for each in large.objects) == small.summary["count"]


def test_gates_that_cannot_be_applied_withhold_the_concentration():
    unmeasured = report(replace(FIELD, context={"assumed_diameter": 8}), min_diameter_um=7)
    assert unmeasured.summary["cells_per_ml"] is None
    assert "size gates" in unmeasured.warnings[0]
    with pytest.raises(UsageError, match="above the smallest"):
        report(min_diameter_um=9, max_diameter_um=8)
