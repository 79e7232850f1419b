import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.pipeline.wells import Contents, parse_dilution, suggest_contents


@given(st.integers(1, 1_000_000), st.sampled_from(["{}", "1:{}", "1/{}", " 1 : {} "]))
def test_a_dilution_is_read_however_it_is_typed(dilution, form):
    assert parse_dilution(form.format(dilution)) == dilution


@pytest.mark.parametrize("typed", ["", "0", "1:0", "-80", "2:80", "0.0125", "80:1", "1:80:1", "1e3", "9" * 5000, 0])
def test_anything_else_is_refused(typed):
    with pytest.raises(ValueError, match="1:80"):
        parse_dilution(typed)


@pytest.mark.parametrize(
    ("name", "role", "specimen", "dilution"),
    [
        ("neg", "negative control", "", None),
        ("01_POS", "positive control", "", None),
        ("Run 4/Negative control", "negative control", "", None),
        ("run4_ctrl_pos 1-80", "positive control", "", 80),
        ("P17 1-160", "patient", "P17", 160),
        ("P1_1_80", "patient", "P1", 80),
        ("1in320 Smith", "patient", "Smith", 320),
        ("P17 pos", "patient", "P17 pos", None),
        ("Negri", "patient", "Negri", None),
        ("P21-160", "patient", "P21-160", None),
        ("well 1-2", "patient", "well 1-2", None),
        ("1-80", "patient", "1-80", 80),
    ],
)
def test_a_name_suggests_what_its_well_holds(name, role, specimen, dilution):
    assert suggest_contents(name) == Contents(role, specimen, dilution)


@given(st.from_regex(r"[A-M][0-9]{1,4}", fullmatch=True), st.integers(5, 100_000))
def test_a_wells_own_name_is_read_back(specimen, dilution):
    contents = Contents("patient", specimen, dilution)
    assert suggest_contents(str(contents)) == contents
