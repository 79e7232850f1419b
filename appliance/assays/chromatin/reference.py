"""A lab's own normal nuclei, and a sample beside them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from statistics import median
from typing import Any

import numpy as np

from appliance.assays.chromatin.coverage import averaged_nuclei, why_not_studied
from appliance.assays.chromatin.measures import MAIN, values_of
from appliance.assays.chromatin.optics import Optics, are_alike
from appliance.assays.chromatin.study import significant
from appliance.assays.findings import Value
from appliance.assays.presentation import PooledField, Table
from appliance.errors import UsageError

FEWEST_NUCLEI = 20  # with fewer, the 5th and 95th centiles lie beyond what was seen
_TITLE = "Beside the lab's reference"
_COLUMNS = ("Measure", "Sample's median", "Reference's median", "5th centile", "95th centile", "% below", "% above")


def build(fields: Sequence[PooledField]) -> dict[str, Any]:
    if problem := why_not_studied(fields):
        raise UsageError(problem)
    nuclei = averaged_nuclei(fields)
    if len(nuclei) < FEWEST_NUCLEI:
        raise UsageError(f"a reference needs {FEWEST_NUCLEI} nuclei with granule measures, and there are {len(nuclei)}")
    optics = _optics(fields)[0]
    if optics.um_per_px is None:
        raise UsageError("a reference needs the pixel size, or nothing could be compared with it")
    centiles = {
        key: np.percentile(values, (5, 50, 95)).tolist()
        for key in (each.key(in_um=True) for each in MAIN)
        if len(values := values_of(nuclei, key)) >= FEWEST_NUCLEI
    }
    return asdict(optics) | {"nuclei": len(nuclei), "centiles": centiles}


def compare(fields: Sequence[PooledField], reference: Mapping[str, Any]) -> Table:
    theirs = Optics(reference["um_per_px"], reference["method"])
    if unlike := [each for each in _optics(fields) if not are_alike([each, theirs])]:
        return Table(_TITLE, (), [], f"Not compared: the reference is by {theirs}, and this sample by {unlike[0]}.")
    if problem := why_not_studied(fields):
        return Table(_TITLE, (), [], f"Not compared: {problem}.")
    nuclei = averaged_nuclei(fields)
    rows: list[tuple[Value, ...]] = []
    for measure in MAIN:
        key = measure.key(in_um=True)
        if key in reference["centiles"] and (values := values_of(nuclei, key)):
            low, middle, high = reference["centiles"][key]
            beyond = (sum(each < low for each in values), sum(each > high for each in values))
            figures = map(significant, (median(values), middle, low, high))
            rows.append((measure.heading(in_um=True), *figures, *(round(100 * each / len(values)) for each in beyond)))
    note = (
        f"Nuclei: {len(nuclei)} here and {reference['nuclei']} in the reference, by {theirs}. "
        "Of nuclei like the reference's, about 5% lie below and 5% above. This is no diagnosis."
    )
    return Table(_TITLE, _COLUMNS, rows, note)


def _optics(fields: Sequence[PooledField]) -> list[Optics]:
    return [Optics.of(each.report.summary) for each in fields if each.report.summary["count"]]
