from datetime import UTC, datetime

import pytest

from appliance.errors import UsageError
from appliance.sources.naming import SamplePattern

NOW = datetime.now(UTC)


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("{sample}/*", "Müller, Probe 1/a.b.jpg", ("Müller, Probe 1", None)),
        ("{sample}/*", "day 1/HeLa/a.jpg", ("day 1/HeLa", None)),
        ("{sample}/*", "a.jpg", None),
        ("{sample}_*", "day 1/HeLa_p3_001.tif", ("HeLa_p3", None)),
        ("{sample}_{side}_*", "CHO_B_7.png", ("CHO", 2)),
        ("{sample}/side {side}/*", "CHO/Side 1/7.png", ("CHO", 1)),
        ("{sample} (*)", "a+b (2).png", ("a+b", None)),
        ("", "HeLa/a.jpg", None),
    ],
)
def test_a_path_names_its_sample_and_side(pattern, path, expected):
    named = SamplePattern(pattern).sample_of(path, NOW)
    assert (named and (named.name, named.side)) == expected


def test_one_name_in_two_folders_is_two_samples():
    assert len({SamplePattern("{sample}_*").sample_of(f"{each}/x_1.jpg", NOW).key for each in "ab"}) == 2


@pytest.mark.parametrize("pattern", ["*", "{name}_*", "{sample}_{sample}", "{side}"])
def test_a_wrong_pattern_is_explained(pattern):
    with pytest.raises(UsageError, match="sample pattern"):
        SamplePattern(pattern)
