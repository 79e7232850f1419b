"""The stored samples and fields that a request means."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sqlite_utils import Database

from appliance.assays.declaration import Assay
from appliance.errors import UsageError
from appliance.exports.request import ExportRequest
from appliance.pipeline.result import Json
from appliance.store import captures, fields, samples
from appliance.store.data_folder import DataFolder
from appliance.store.own_classes import with_kept_classes
from appliance.store.search import FieldSearch, SampleSearch, find_fields, find_samples
from appliance.store.sql import LAST_ID, column

_FILTERS = {"q", "assay", "operator", "since", "until", "status"}
_AMONG = "in (select value from json_each(?))"


@dataclass(frozen=True)
class Selection:
    """Ids are in the order of export. A data folder holds either simulated results or real ones."""

    db: Database
    folder: DataFolder
    sample_ids: list[int]
    field_ids: list[int]

    @property
    def simulated(self) -> bool:
        return "simulator" in captures.sources(self.db)

    def assays(self) -> list[Assay[Any]]:
        sql = f"select assay from samples where id {_AMONG} union select assay from results where id {_AMONG}"
        names = column(self.db, sql, *map(json.dumps, (self.sample_ids, self.field_ids)))
        return [with_kept_classes(name, self.folder) for name in names]

    def listings(self) -> Iterator[Json]:
        """As in the API's lists, and with `not_pooled`: why the field is no part of its sample's result."""
        sample = None
        for field_id in self.field_ids:
            listing = fields.listing(self.db, field_id)
            if listing["sample_id"] is None:
                sample = None
            elif sample is None or sample.id != listing["sample_id"]:
                sample = samples.get(self.db, listing["sample_id"])
            reason = "left out" if listing["left_out"] else sample.pool.not_pooled.get(field_id) if sample else None
            yield listing | {"field_id": field_id, "not_pooled": reason, "operator": sample and sample.operator}


def select(db: Database, folder: DataFolder, request: ExportRequest) -> Selection:
    filters = request.model_dump(include=_FILTERS, exclude_defaults=True)
    if sum([request.sample is not None, request.field is not None, bool(filters)]) > 1:
        raise UsageError("choose one sample, one field or filters, not several of these")
    if request.sample is not None:
        return _of_samples(db, folder, [samples.get(db, request.sample).id])
    if request.field is not None:
        if fields.place_of(db, request.field).replaced:
            raise UsageError(f"the file of field {request.field} has a newer result")
        return _of_fields(db, folder, [request.field])
    status_is_a_samples = request.status in ("open", "signed")
    of = request.of or ("samples" if status_is_a_samples or request.table == "samples" else "fields")
    if request.status and status_is_a_samples != (of == "samples"):
        raise UsageError(f"{of} have no status {request.status!r}")
    if of == "samples":
        return _of_samples(db, folder, find_samples(db, SampleSearch(**filters, limit=LAST_ID))[1][::-1])
    return _of_fields(db, folder, find_fields(db, FieldSearch(**filters, limit=LAST_ID))[1][::-1])


def _of_samples(db: Database, folder: DataFolder, ids: list[int]) -> Selection:
    return Selection(db, folder, ids, [field_id for each in ids for field_id in samples.field_ids(db, each)])


def _of_fields(db: Database, folder: DataFolder, ids: list[int]) -> Selection:
    sql = f"select distinct sample_id from results where id {_AMONG} and sample_id is not null order by sample_id"
    return Selection(db, folder, column(db, sql, json.dumps(ids)), ids)
