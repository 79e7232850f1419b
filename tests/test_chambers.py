from typing import get_args

import pytest

from appliance.assays.hemocytometer.ruling.patterns import UNIT_UM
from appliance.assays.hemocytometer.settings import ChamberName
from appliance.chambers import CHAMBERS, chamber_named
from appliance.errors import UsageError


def area_mm2(name, size):
    chamber = CHAMBERS[name]
    across, down = (sum(high - low for low, high in each.squares[size]) for each in (chamber.columns, chamber.rows))
    return across * down / 1e6


@pytest.mark.parametrize("chamber", CHAMBERS.values(), ids=CHAMBERS)
def test_every_square_is_bounded_by_lines_and_overlaps_no_other(chamber):
    for ruling in (chamber.columns, chamber.rows):
        assert all(line % UNIT_UM == 0 for line in ruling.lines)
        assert set(ruling.triples) <= set(ruling.lines)
        for size in ruling.squares:
            edges = [edge for span in size for edge in span]
            assert edges == sorted(edges)
            assert set(edges) <= set(ruling.lines)


@pytest.mark.parametrize(
    ("name", "microlitres"),
    [("improved-neubauer", 0.9), ("thoma", 0.1), ("fuchs-rosenthal", 3.2), ("malassez", 1.0), ("makler", 0.01)],
)
def test_a_ruling_holds_the_volume_that_makers_state(name, microlitres):
    assert area_mm2(name, 0) * CHAMBERS[name].depth_mm == pytest.approx(microlitres)


def test_sixteen_thoma_or_buerker_groups_cover_less_than_their_square():
    assert area_mm2("thoma", 1) == pytest.approx(0.64)
    assert area_mm2("buerker", 1) == pytest.approx(9 * 0.64)


@pytest.mark.parametrize(
    ("typed", "name"),
    [("Bürker-Türk", "buerker-tuerk"), ("burker", "buerker"), ("Neubauer improved", "improved-neubauer")],
)
def test_a_chamber_is_found_by_any_usual_spelling(typed, name):
    assert chamber_named(typed).name == name


def test_an_unknown_chamber_is_refused_with_the_choices():
    with pytest.raises(UsageError, match="malassez"):
        chamber_named("kova")


def test_the_setting_offers_every_chamber():
    assert list(get_args(ChamberName)) == list(CHAMBERS)
