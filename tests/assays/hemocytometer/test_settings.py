import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.assays.hemocytometer.assay import HEMOCYTOMETER
from appliance.errors import UsageError


@pytest.mark.parametrize(
    ("typed", "dilution"),
    [("2", 2), ("2,5", 2.5), ("1+1", 2), ("10 + 90", 10), ("1 in 20", 20), ("10x", 10), (1, 1), ("", None)],
)
def test_a_dilution_is_read_as_people_write_it(typed, dilution):
    assert HEMOCYTOMETER.parse_settings({"dilution": typed}).dilution == dilution


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("1:1", "give 2 for 1 of sample plus 1 of diluent, or 1 for"),
        ("1:10", "give 11 for .* or 10 for"),
        ("0,5", "if the sample is 0.5 of the mixture, give 2"),
        ("1,000", "1000 or 1.000"),
        ("1.000", "1000 or 1;"),
        ("0+5", "cannot be 0"),
        ("half", "final volume over sample volume"),
        (True, "final volume over sample volume"),
        ("nan", "finite"),
        ("-2", "greater than or equal to 1"),
    ],
)
def test_an_ambiguous_or_impossible_dilution_is_refused_with_advice(typed, advice):
    with pytest.raises(UsageError, match=advice):
        HEMOCYTOMETER.parse_settings({"dilution": typed})


@given(st.text("0123456789.,:+/ inx-e", max_size=8))
def test_any_typing_gives_a_dilution_of_at_least_one_or_a_message(typed):
    try:
        dilution = HEMOCYTOMETER.parse_settings({"dilution": typed}).dilution
    except UsageError:
        return
    assert dilution is None or dilution >= 1


@pytest.mark.parametrize("typed", ["Bottom-Left", "bottom_left", "left bottom", "lower-left"])
def test_a_border_rule_is_read_in_any_spelling(typed):
    assert HEMOCYTOMETER.parse_settings({"border": typed}).border == "bottom-left"


def test_an_umlaut_may_come_in_two_parts():
    assert HEMOCYTOMETER.parse_settings({"chamber": "Bu\N{COMBINING DIAERESIS}rker"}).chamber == "buerker"


def test_an_unknown_chamber_is_refused_with_the_choices():
    with pytest.raises(UsageError, match="choose from improved-neubauer"):
        HEMOCYTOMETER.parse_settings({"chamber": "kova"})


def test_the_usual_answers_are_valid_and_not_the_defaults():
    usual, default = HEMOCYTOMETER.parse_settings(HEMOCYTOMETER.required_settings), HEMOCYTOMETER.parse_settings({})
    assert (usual.chamber, usual.dilution) == ("improved-neubauer", 2)
    assert (default.chamber, default.dilution, default.border) == (None, None, "top-left")
