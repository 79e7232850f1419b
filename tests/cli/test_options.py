import pytest

from appliance.cli.options import parse_assignments
from appliance.errors import UsageError


def test_a_setting_may_be_spelt_as_an_option_is():
    assert parse_assignments(["Chamber=Thoma", "min-diameter-um=5"]) == {"chamber": "Thoma", "min_diameter_um": "5"}


def test_an_option_given_as_a_setting_is_pointed_out():
    with pytest.raises(UsageError, match="give --um-per-px 2"):
        parse_assignments(["um_per_px=2"])
