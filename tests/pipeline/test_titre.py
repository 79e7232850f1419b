import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.pipeline.titre import Step, Titre, titre_of

REACTS = {"+": True, "-": False, "?": None}
any_series = st.lists(st.builds(Step, st.sampled_from([40, 80, 160, 320, 640]), st.booleans()), max_size=6)


def titre(written):
    return titre_of([Step(int(each[:-1] or 0) or None, REACTS[each[-1]]) for each in written.split()])


@pytest.mark.parametrize(
    ("series", "words"),
    [
        ("80+ 160+ 320-", "1:160"),
        ("80+ 160+", "at least 1:160"),
        ("80- 160-", "below 1:80"),
        ("80+ 320+ 640- 2560-", "1:320"),
        ("80+ 80+ 160-", "1:80"),
        ("40+ 160+ 640-", "1:160"),
        ("100+ 320+ 1000-", "1:320"),
    ],
)
def test_the_titre_is_the_last_dilution_that_reacts(series, words):
    assert titre(series).in_words == words


@pytest.mark.parametrize(
    ("series", "cause"),
    [
        ("80+", "single"),
        ("+", "single"),
        ("80+ 80+", "single"),
        ("80+ 160- -", "no dilution"),
        ("80+ 160? 320-", "no grade at 1:160"),
        ("80- 160+ 320-", "prozone or a pipetting error"),
        ("80+ 160+ 160-", "disagree"),
        ("80+ 320-", "between 1:80 and 1:320"),
        ("80+ 160+ 640-", "gap"),
        ("10+ 100+ 1000-", "gap"),
    ],
)
def test_a_series_that_proves_no_titre_gives_the_cause(series, cause):
    assert titre(series).in_words is None
    assert cause in titre(series).cause


@given(st.integers(1, 200), st.integers(2, 9), st.floats(0.5, 200_000))
def test_a_twofold_series_brackets_the_true_end_point(first, wells, end_point):
    dilutions = [first * 2**step for step in range(wells)]
    found = titre_of([Step(each, each <= end_point) for each in dilutions])
    assert {
        "exactly": found.dilution <= end_point < 2 * found.dilution,
        "at least": found.dilution == dilutions[-1] <= end_point,
        "below": end_point < found.dilution == first,
    }[found.bound]


@given(any_series, st.randoms())
def test_the_order_of_the_wells_does_not_matter(series, random):
    assert titre_of(random.sample(series, len(series))) == titre_of(series)


@given(any_series)
def test_no_well_contradicts_a_titre(series):
    found = titre_of(series)
    assert (found.cause is None) != (found == Titre(cause=found.cause))
    if found.bound:
        assert all(each.reacts == (found.bound != "below" and each.dilution <= found.dilution) for each in series)


@given(any_series, st.sampled_from([20, 160, 1280]))
def test_an_ungraded_well_anywhere_withholds_it(series, dilution):
    assert titre_of([*series, Step(dilution, None)]).bound is None
