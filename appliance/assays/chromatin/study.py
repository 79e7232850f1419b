"""A sample's tables: its means level by level, the paper's tests across levels, and the paper's normal nucleus."""

from collections.abc import Sequence
from statistics import fmean, median

import numpy as np

from appliance.assays.chromatin.coverage import averaged_nuclei, why_not_studied
from appliance.assays.chromatin.granules import LEVELS, USUAL_LEVEL
from appliance.assays.chromatin.measures import OF_GRANULES, Measure, values_of
from appliance.assays.chromatin.rank_tests import friedman
from appliance.assays.chromatin.settings import ChromatinSettings
from appliance.assays.findings import FoundObject, Value
from appliance.assays.presentation import PooledField, Table

_BY_LEVEL, _PUBLISHED_TITLE = "Means by sensitivity level", "Beside the normal nuclei of Tang and others (2015)"
_PUBLISHED = {"granules": 67, "granule_area": 10.827, "nearest": 0.508, "eccentricity": 0.47}
# To be told apart, granules 0.508 µm from each other need four pixels and over three sigmas of blur between them.
_COARSEST_PIXEL_UM, _WIDEST_BLUR_UM = 0.127, 0.15
_TESTED = [each for each in OF_GRANULES if each.stem in {"mean_granule_area", "nearest"}]
_FEWEST_TESTED = 10  # for the chi-squared approximation to hold
_ALPHA = 0.05


def study(fields: Sequence[PooledField], settings: ChromatinSettings) -> list[Table]:
    if problem := why_not_studied(fields):
        return [Table(_BY_LEVEL, (), [], f"Not shown: {problem}.")]
    nuclei = averaged_nuclei(fields)
    sizes = [each.report.pixel_size for each in fields if each.report.summary["count"]]
    um_per_px = max((each.um_per_px for each in sizes if each), default=None)
    in_um = um_per_px is not None
    tests = [_across_levels(nuclei, measure, in_um=in_um) for measure in _TESTED]
    return [_by_level(nuclei, in_um=in_um), *tests, _beside_published(nuclei, um_per_px)]


def significant(value: float, digits: int = 4) -> float:
    return float(f"{value:.{digits}g}")


def _mean(nuclei: Sequence[FoundObject], key: str) -> float | None:
    return significant(fmean(values)) if (values := values_of(nuclei, key)) else None


def _by_level(nuclei: Sequence[FoundObject], *, in_um: bool) -> Table:
    rows: list[tuple[Value, ...]] = [
        (level, *(_mean(nuclei, f"{each.key(in_um=in_um)}_{level}") for each in OF_GRANULES)) for level in LEVELS
    ]
    columns = ("Level", *(each.heading(in_um=in_um) for each in OF_GRANULES))
    return Table(_BY_LEVEL, columns, rows, f"Nuclei averaged: {len(nuclei)}. Level {USUAL_LEVEL} is the headline.")


def _across_levels(nuclei: Sequence[FoundObject], measure: Measure, *, in_um: bool) -> Table:
    title = f"{measure.title}: do the levels differ?"
    by_nucleus = ([each.measures[f"{measure.key(in_um=in_um)}_{level}"] for level in LEVELS] for each in nuclei)
    whole = [values for values in by_nucleus if None not in values]
    if len(whole) < _FEWEST_TESTED:
        return Table(
            title, (), [], f"The test needs {_FEWEST_TESTED} nuclei with this at every level, not {len(whole)}."
        )
    if (test := friedman(np.array(whole, float))) is None:
        return Table(title, (), [], "There is nothing to test: every nucleus is the same at every level.")
    p = "p < 0.0001" if test.p < 1e-4 else f"p = {test.p:.2g}"
    freedom = f"{len(LEVELS) - 1} degrees of freedom"
    note = f"Friedman's test on {len(whole)} nuclei: χ² = {test.chi_squared:.1f}, {freedom}, {p}."
    rows: list[tuple[Value, ...]] = [
        (
            f"{LEVELS[each.first]} and {LEVELS[each.second]}",
            round(each.z, 2),
            *(significant(value, 3) for value in (each.p, each.holm, each.shaffer)),
            "yes" if test.p < _ALPHA and each.shaffer < _ALPHA else "no",
        )
        for each in test.pairs
    ]
    return Table(title, ("Levels", "z", "p", "Holm's p", "Shaffer's p", "Differ at 5%"), rows, note)


def _beside_published(nuclei: Sequence[FoundObject], um_per_px: float | None) -> Table:
    if um_per_px is None:
        return Table(_PUBLISHED_TITLE, (), [], "Not shown: the pixel size is unknown.")
    blur = median(values_of(nuclei, "blur_um"))
    if um_per_px > _COARSEST_PIXEL_UM or blur > _WIDEST_BLUR_UM:
        note = (
            f"Not shown: granules that fine need pixels of at most {_COARSEST_PIXEL_UM} µm and blur of at most "
            f"{_WIDEST_BLUR_UM} µm. These pictures have {um_per_px:.3g} and {blur:.2g} µm."
        )
        return Table(_PUBLISHED_TITLE, (), [], note)
    rows: list[tuple[Value, ...]] = [
        (each.heading(in_um=True), _mean(nuclei, each.key(in_um=True)), _PUBLISHED[each.stem])
        for each in OF_GRANULES
        if each.stem in _PUBLISHED
    ]
    note = (
        f"Level {USUAL_LEVEL}. Theirs are means of 150 normal ThinPrep nuclei at 100x oil, by their own program. "
        "They studied no abnormal cell, so no cut-off follows."
    )
    return Table(_PUBLISHED_TITLE, ("Measure", "This sample", "Published"), rows, note)
