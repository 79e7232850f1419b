"""Stored results as rows: one a sample, a field or an object. Rows are read as they are needed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sqlite_utils import Database

from appliance.exports.choices import TableName
from appliance.exports.columns import (
    Columns,
    field_columns,
    field_row,
    figures_row,
    plain_columns,
    setting_columns,
    summary_columns,
)
from appliance.exports.confirmations import confirmed_patterns
from appliance.exports.selection import Selection
from appliance.pipeline.result import Json
from appliance.store import fields, samples

_BOX = {"x": "x_px", "y": "y_px", "width": "width_px", "height": "height_px"}
_BEFORE_OBJECT = ("sample_id", "sample_name", "field_id", "image")
_AFTER_OBJECT = ("not_pooled", "simulated", "again_of")


@dataclass(frozen=True)
class Table:
    columns: Columns
    rows: Iterator[Json]


def sample_table(selection: Selection) -> Table:
    assays, simulated = selection.assays(), selection.simulated
    named = plain_columns("sample_id", "sample_name", "culture", "operator", "counted_at")
    state = plain_columns("fields_pooled", "fields_not_pooled", "sides_agree", "warnings", "signed_by", "signed_at")
    recipe = plain_columns("simulated", "notes", "protocol", "objective", "assay", "method")
    last = plain_columns("again_of", *(["confirmed_pattern"] if any(each.controls for each in assays) else []))
    confirmed = confirmed_patterns(selection.db, {each.name: each for each in assays}.__getitem__)
    rows = (
        _sample_row(selection.db, each) | {"simulated": simulated, "confirmed_pattern": confirmed(each)}
        for each in (samples.get(selection.db, number) for number in selection.sample_ids)
    )
    return Table(named | summary_columns(assays) | state | recipe | setting_columns(assays) | last, rows)


def field_table(selection: Selection) -> Table:
    placed = plain_columns("field_id", "sample_id", "sample_name", "operator", "side", "taken_at")
    reviewed = plain_columns("not_pooled", "edited", "signed", "simulated")
    columns = field_columns(selection.assays(), placed | reviewed) | plain_columns("again_of")
    return Table(columns, map(field_row, selection.listings()))


def object_table(selection: Selection) -> Table:
    # No assay declares its measures, so the objects are read twice.
    objects = (each for field_id in selection.field_ids for each in fields.objects_of(selection.db, field_id))
    measures = sorted({key for each in objects for key in each["measures"]})
    fixed = *_BEFORE_OBJECT, "object_id", "label", "counted", *_BOX.values(), "score"
    # A head's own width_px is not its box's.
    headers = {key: f"measured_{key}" if key in (*fixed, *_AFTER_OBJECT) else key for key in measures}
    return Table(plain_columns(*fixed, *headers.values(), *_AFTER_OBJECT), _object_rows(selection, headers))


TABLES: dict[TableName, Callable[[Selection], Table]] = {
    "samples": sample_table,
    "fields": field_table,
    "objects": object_table,
}


def _sample_row(db: Database, sample: samples.Sample) -> Json:
    pool = sample.pool
    return {
        **dict(sample),
        **figures_row(pool.summary, pool.warnings, sample.settings),
        "sample_id": sample.id,
        "sample_name": sample.name,
        "again_of": samples.again_of(db, sample.id),
        "objective": sample.objective and sample.objective.name,
        "fields_pooled": pool.pooled,
        "fields_not_pooled": len(pool.not_pooled),
        "sides_agree": pool.sides and pool.sides.agree,
    }


def _object_rows(selection: Selection, headers: dict[str, str]) -> Iterator[Json]:
    for listing in selection.listings():
        placed = {key: listing[key] for key in (*_BEFORE_OBJECT, *_AFTER_OBJECT)}
        for each in fields.objects_of(selection.db, listing["id"]):
            own = {"object_id": each["id"], "label": each["label"], "counted": each["counted"], "score": each["score"]}
            box = {header: each[key] for key, header in _BOX.items()}
            yield placed | own | box | {headers[key]: value for key, value in each["measures"].items()}
