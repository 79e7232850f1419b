"""What a sample's objects say beyond its summary. It is worked out when shown, for the page and the report alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlite_utils import Database

from appliance.assays.declaration import Assay
from appliance.assays.presentation import Distribution, PooledField, Table
from appliance.exports import wording
from appliance.store.pooled import comparison, pooled_fields
from appliance.store.references import SavedReference
from appliance.store.samples import Sample

FEWEST_BARS, MOST_BARS = 10, 30
FEWEST_SHOWN = 4  # or one bar would fill the plot


@dataclass(frozen=True)
class Histogram:
    """Bar n holds the values from `edges[n]` up to, and without, `edges[n + 1]`."""

    measure: str
    title: str
    unit: str
    edges: list[float]
    counts: list[int]
    median: float


@dataclass(frozen=True, kw_only=True)
class WordedTable(Table):
    """`words` are the rows as they are printed."""

    words: list[list[str]]


@dataclass(frozen=True)
class SampleStudy:
    """`withheld` says why histograms are missing. `comparison` is the table against `reference`."""

    histograms: list[Histogram]
    withheld: str | None
    tables: list[WordedTable]
    reference: SavedReference | None
    comparison: WordedTable | None


def study_of(db: Database, sample: Sample, assay: Assay[Any], fields: Sequence[PooledField] = ()) -> SampleStudy:
    """Of the sample's pooled fields, unless others are given."""
    if not fields and (assay.distributions or assay.study):
        fields = list(pooled_fields(db, sample).values())
    histograms = [found for each in assay.distributions if (found := _histogram_of(fields, each))]
    cause = (
        f"{sample.pool.unlike}, so a measure that is withheld for that" if sample.pool.unlike else "A withheld measure"
    )
    sound = [each for each in histograms if sample.pool.summary.get(each.measure, 0) is not None]
    tables = assay.study(fields, assay.parse_settings(sample.settings)) if assay.study and fields else []
    compared = comparison(db, sample, assay, fields)
    return SampleStudy(
        sound,
        None if sound == histograms else f"{cause} has no histogram.",
        [_worded(each) for each in tables],
        compared.reference if compared else None,
        _worded(compared.table) if compared else None,
    )


def binned(values: Sequence[float]) -> tuple[list[float], list[int]]:
    """Round edges, and the count between each pair. Whole numbers get bars of a whole width, or some would be empty."""
    low, high = min(values), max(values)
    bars = min(MOST_BARS, max(FEWEST_BARS, 2 * math.sqrt(len(values))))
    wanted = max(high - low or abs(high), 1e-3 * abs(high)) / bars or 1
    power = 10.0 ** math.floor(math.log10(wanted))
    step = next(each * power for each in (1, 2, 5, 10) if each * power >= wanted)
    if all(float(each).is_integer() for each in values):
        step = max(step, 1)
    places = np.floor(np.round(np.array(values) / step, 6)).astype(np.int64)  # 0.3 / 0.1 is just short of 3
    first = int(places.min())
    counts = np.bincount(places - first, minlength=FEWEST_SHOWN)
    return [float(f"{(first + bar) * step:.10g}") for bar in range(len(counts) + 1)], counts.tolist()


def _histogram_of(fields: Sequence[PooledField], declared: Distribution) -> Histogram | None:
    measured = (each.measures.get(declared.measure) for one in fields for each in one.report.objects if each.counted)
    values = [each for each in measured if isinstance(each, int | float)]
    if not values:
        return None
    return Histogram(declared.measure, declared.title, declared.unit, *binned(values), float(np.median(values)))


def _worded(table: Table) -> WordedTable:
    words = [[wording.cell(*each) for each in zip(table.columns, row, strict=True)] for row in table.rows]
    return WordedTable(**vars(table), words=words)
