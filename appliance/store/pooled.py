"""A sample's pooled fields as they stand after review, for what needs their objects."""

from collections.abc import Sequence
from typing import Any

from pydantic_core import from_json
from sqlite_utils import Database

from appliance.assays.declaration import Assay
from appliance.assays.findings import FieldReport, FoundObject
from appliance.assays.presentation import PooledField
from appliance.imaging.frame import PixelSize
from appliance.store import references
from appliance.store.references import Comparison
from appliance.store.samples import Sample, field_ids
from appliance.store.sql import as_json


def pooled_ids(db: Database, sample: Sample) -> list[int]:
    return [each for each in field_ids(db, sample.id) if each not in sample.pool.not_pooled]


def pooled_fields(db: Database, sample: Sample) -> dict[int, PooledField]:
    return fields_with_objects(db, pooled_ids(db, sample))


def fields_with_objects(db: Database, ids: Sequence[int]) -> dict[int, PooledField]:
    """By id, oldest first. The machine's findings, which are as bulky again, stay unread."""
    sql = """select result_id, listing, objects from reports
        where result_id in (select value from json_each(?)) order by result_id"""
    return {row[0]: _pooled_field(*row[1:]) for row in db.execute(sql, [as_json(ids)])}


def comparison(
    db: Database, sample: Sample, assay: Assay[Any], fields: Sequence[PooledField] = ()
) -> Comparison | None:
    """A signed sample keeps the one that was signed, whatever becomes of the reference or the program.

    `fields` are its pooled ones, where the caller has read them already.
    """
    if sample.signed_at:
        return sample.signed_comparison
    if sample.reference_id is None or assay.reference is None or not sample.pool.pooled:
        return None
    fields, data = fields or list(pooled_fields(db, sample).values()), references.data_of(db, sample.reference_id)
    return Comparison(reference=references.get(db, sample.reference_id), table=assay.reference.compare(fields, data))


def _pooled_field(stored_listing: str, stored_objects: str) -> PooledField:
    listing, objects = from_json(stored_listing), [FoundObject(**each) for each in from_json(stored_objects)]
    pixel_size = PixelSize(listing["um_per_px"], listing["um_per_px_source"]) if listing["um_per_px"] else None
    return PooledField(listing["method"], FieldReport(objects, listing["summary"], pixel_size, listing["warnings"]))
