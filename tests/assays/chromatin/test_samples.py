"""A sample's tests across levels, its gallery and its references."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import friedmanchisquare

from appliance.assays.chromatin.assay import CHROMATIN
from appliance.assays.chromatin.rank_tests import friedman, holm, shaffer
from appliance.assays.presentation import PooledField
from appliance.errors import UsageError
from tests.assays.chromatin.nuclei import SETTINGS, findings_of, in_a_row, nucleus, report_of, with_tiny_nuclei


def _field(count, **specimen):
    specimen = {"granules": 30, "variety": 0.4, "um_per_px": 0.1} | specimen
    return findings_of(*in_a_row([nucleus(seed, **specimen) for seed in range(count)]))


def _pooled(findings, um_per_px=0.1, method="net"):
    return [PooledField(method, report_of(replace(findings, context=findings.context | {"method": method}), um_per_px))]


@pytest.fixture(scope="module")
def normal():
    return _field(20)


@pytest.fixture(scope="module")
def coarse():
    return _field(2, granules=6, radius=0.6)


@given(arrays(int, (8, 5), elements=st.integers(0, 4), fill=st.nothing()))
def test_friedmans_test_agrees_with_scipy_ties_and_all(values):
    assume((values != values[:, :1]).any())
    test = friedman(values)
    assert (test.chi_squared, test.p) == pytest.approx(tuple(friedmanchisquare(*values.T)), abs=1e-9)
    assert all(each.p <= each.shaffer <= each.holm <= 1 for each in test.pairs)


def test_levels_that_never_differ_are_not_tested():
    assert friedman(np.ones((12, 5))) is None


def test_neighbouring_ranks_differ_by_the_standard_error():
    first = friedman(np.tile(np.arange(5), (20, 1))).pairs[0]
    assert (first.first, first.second, first.z, first.p) == pytest.approx((0, 1, 2, 0.0455), abs=1e-4)


def test_the_corrections_use_the_factors_for_five_levels():
    p = (10.0 ** np.arange(-2, -12, -1)).tolist()
    assert np.divide(holm(p), p) == pytest.approx([1, 2, 3, 4, 5, 6, 7, 8, 9, 10])
    assert np.divide(shaffer(p, 5), p) == pytest.approx([1, 2, 3, 4, 4, 6, 6, 6, 6, 10])
    assert holm([0.04, 0.03, 0.6]) == pytest.approx([0.09, 0.09, 0.6])


def test_a_study_gives_the_levels_their_tests_and_the_published_nucleus(normal):
    levels, area, spacing, published = CHROMATIN.study(_pooled(normal), SETTINGS)
    assert levels.rows[3][:2] == (4, pytest.approx(30, abs=1))
    assert len(area.rows) == len(spacing.rows) == 10
    assert (spacing.rows[3][0], spacing.rows[3][-1], spacing.rows[-1][-1]) == ("1 and 5", "yes", "no")
    assert [row[2] for row in published.rows] == [67, 10.827, 0.508, 0.47]


def test_too_few_nuclei_are_not_tested(coarse):
    table = CHROMATIN.study(_pooled(coarse), SETTINGS)[1]
    assert (table.rows, "needs 10 nuclei" in table.note) == ([], True)


@pytest.mark.parametrize(("um_per_px", "blur"), [(None, 0.08), (0.201, 0.08), (0.1, 0.21)])
def test_the_published_nucleus_is_shown_only_where_the_optics_resolve_it(um_per_px, blur):
    published = CHROMATIN.study(_pooled(_field(1, blur=blur), um_per_px), SETTINGS)[-1]
    assert ("Tang" in published.title, published.rows, published.note[:9]) == (True, [], "Not shown")


def test_unlike_fields_get_no_study(normal):
    (table,) = CHROMATIN.study(_pooled(normal) + _pooled(normal, 0.2), SETTINGS)
    assert (table.rows, "not measured alike" in table.note) == ([], True)


def test_the_odd_nucleus_comes_first_and_one_without_measures_last(normal, coarse):
    nuclei = [*report_of(normal, 0.1).objects, report_of(coarse, 0.1).objects[0]]
    scores = CHROMATIN.galleries[0].rank([*nuclei, replace(nuclei[0], measures={})])
    assert (np.argmax(scores), np.argmin(scores)) == (20, 21)


def test_a_sample_is_set_beside_a_stored_reference(normal, coarse):
    reference = json.loads(json.dumps(CHROMATIN.reference.build(_pooled(normal))))
    assert (reference["um_per_px"], reference["method"], reference["nuclei"]) == (0.1, "net", 20)
    rows = {row[0]: row[1:] for row in CHROMATIN.reference.compare(_pooled(coarse, 0.102), reference).rows}
    granules = rows["Granules per nucleus"]
    assert (granules[0], granules[-2:]) == (pytest.approx(6, abs=1), (100, 0))
    assert rows["Mean granule area, µm²"][-2:] == (0, 100)


@pytest.mark.parametrize(("um_per_px", "method"), [(0.2, "net"), (None, "net"), (0.1, "paper")])
def test_an_unlike_sample_is_not_compared(normal, um_per_px, method):
    table = CHROMATIN.reference.compare(_pooled(normal, um_per_px, method), CHROMATIN.reference.build(_pooled(normal)))
    assert (table.rows, "0.1 µm a pixel" in table.note) == ([], True)


def test_a_reference_says_what_it_lacks(normal, coarse):
    lacking = {
        "needs 20 nuclei": _pooled(coarse),
        "pixel size": _pooled(normal, None),
        "not measured alike": _pooled(normal) + _pooled(normal, method="paper"),
    }
    for words, fields in lacking.items():
        with pytest.raises(UsageError, match=words):
            CHROMATIN.reference.build(fields)


def test_a_few_measured_nuclei_among_many_are_neither_studied_nor_compared(normal):
    few = _pooled(with_tiny_nuclei(1, 6))
    (table,) = CHROMATIN.study(few, SETTINGS)
    compared = CHROMATIN.reference.compare(few, CHROMATIN.reference.build(_pooled(normal)))
    assert [(each.rows, "under half" in each.note) for each in (table, compared)] == [([], True)] * 2
    with pytest.raises(UsageError, match="under half"):
        CHROMATIN.reference.build(_pooled(normal) + few * 4)
