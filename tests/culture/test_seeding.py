import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.culture.seeding import mixture_for
from appliance.errors import UsageError


@given(st.floats(1e4, 1e8), st.floats(1e-3, 1), st.floats(0.1, 500))
def test_the_mixture_has_the_target_density(stock, share, volume):
    for mixture in (mixture_for(stock, share * stock, volume, None), mixture_for(stock, share * stock, None, volume)):
        assert mixture.stock_ml * stock / (mixture.stock_ml + mixture.medium_ml) == pytest.approx(share * stock)


def test_a_known_mixture():
    mixture = mixture_for(2e6, 1e5, 10, 0.5)
    assert (mixture.stock_ml, mixture.medium_ml, mixture.cells, mixture.warnings) == (0.5, 9.5, 1e6, [])
    assert "pipetted" in mixture_for(2e6, 100, 10, None).warnings[0]


@pytest.mark.parametrize(
    ("amounts", "cause"),
    [((1e5, 2e5, 1, None), "denser"), ((2e6, 1e5, 10, 0.4), "makes 8 mL"), ((2, 1, None, None), "give")],
)
def test_what_cannot_be_made_is_refused(amounts, cause):
    with pytest.raises(UsageError, match=cause):
        mixture_for(*amounts)
