"""A sample with its fields as they were reviewed, for those who only read. It needs no daemon."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from appliance.assays.declaration import Assay, SizeGate
from appliance.assays.findings import OUTSIDE_GATE, Findings
from appliance.assays.own_classes import with_classes_of
from appliance.pipeline.result import Json, Result
from appliance.store import fields, samples
from appliance.store.data_folder import DataFolder
from appliance.store.own_classes import with_kept_classes
from appliance.store.pooled import pooled_ids


@dataclass(frozen=True)
class ReviewedField:
    """`listing` is as in the API's lists. `result.objects` are the reviewed ones, `result.findings` the machine's.

    `outlined` reads the reviewed objects with their masks, while the database is open. `assay` has the lab's classes.
    """

    listing: Json
    result: Result
    history: list[Json]
    image: Path | None
    outlined: Callable[[], Findings]
    assay: Assay[Any]


def reviewed_field(db: Database, folder: DataFolder, result_id: int) -> ReviewedField:
    image_file = fields.place_of(db, result_id).image_file
    listing = fields.listing(db, result_id)
    image = folder.images / image_file if image_file else None
    outlined = partial(fields.reviewed_findings, db, result_id)
    result = fields.load_result(db, result_id)
    assay = with_classes_of(with_kept_classes(result.assay, folder), result.objects)
    return ReviewedField(listing, result, fields.history(db, result_id), image, outlined, assay)


def reviewed_fields(db: Database, folder: DataFolder, sample_id: int) -> Iterator[ReviewedField]:
    """Oldest first, and one at a time, so that a large sample is never whole in memory."""
    return (reviewed_field(db, folder, each) for each in samples.field_ids(db, sample_id))


def field_sizes(db: Database, result_id: int, gate: SizeGate) -> list[float]:
    """Of the objects that count, and of those that would but for the gate."""
    measured = (
        each["measures"]
        for each in fields.objects_of(db, result_id)
        if each["counted"] or OUTSIDE_GATE in each["measures"]
    )
    return [each[gate.measure] for each in measured if each.get(gate.measure) is not None]


def sample_sizes(db: Database, sample: samples.Sample, gate: SizeGate) -> list[float]:
    return [size for each in pooled_ids(db, sample) for size in field_sizes(db, each, gate)]
