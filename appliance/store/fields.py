"""Stored results. Each is a field: what the machine found, all that happened to it since, and its present report."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic_core import from_json
from sqlite_utils import Database

from appliance.assays.findings import NEEDS_REVIEW, Findings, FoundObject
from appliance.errors import NotFoundError
from appliance.imaging.frame import PixelSize
from appliance.pipeline.masks import as_reviewed
from appliance.pipeline.result import Json, Result
from appliance.pipeline.review import EDIT, Edit, Review
from appliance.sources.arrival import Side, SourceKind
from appliance.store.masks import PackedMasks, add_masks, with_masks
from appliance.store.sql import Row, as_json, column, now, put, rows, update, value

KEPT_ONCE = ("findings", "given_pixel_size")  # the keys of a record that no later report changes
PROGRAM = "Scopeside"
Action = Literal["analysed", "edited", "settings changed", "moved"]

# Of a row of `results` with its report: the result whose picture it has analysed again. A slide's job logs none.
AGAIN_OF = """iif(listing ->> 'whole_slide',
    (select min(id) from results as first where capture_id = results.capture_id and id < results.id and not replaced),
    (select detail ->> 'again_of' from field_events where result_id = results.id order by id limit 1))"""
_LISTED = f"""select {AGAIN_OF} as again_of,
    results.id, taken_at, source, replaced, awaits_settings, sample_id, samples.name as sample_name,
    signed_at is not null as signed, results.side, left_out, edited, results.revision, listing
    from results join captures on captures.id = capture_id join reports on result_id = results.id
    left join samples on samples.id = sample_id"""
_AWAITING = """results indexed by results_awaiting_settings where awaits_settings and assay = ? and not replaced
    and not exists (select 1 from samples where samples.id = sample_id and signed_at is not null)"""


@dataclass(frozen=True)
class NewField:
    result: Result
    thumbnail: bytes | None = None
    pixels_sha256: str | None = None
    masks: PackedMasks = field(default_factory=dict)


@dataclass(frozen=True)
class Place:
    """Where a field belongs, and what is needed to change it safely."""

    capture_id: int
    source: SourceKind
    image_file: str | None
    sample_id: int | None
    side: Side
    revision: int
    replaced: bool


def add_field(db: Database, capture_id: int, new: NewField, sample_id: int | None, side: Side) -> int:
    result = new.result
    record = result.to_record()
    result_id = put(
        db,
        "results",
        capture_id=capture_id,
        sample_id=sample_id,
        side=side,
        assay=result.assay,
        status=result.status,
        taken_at=now(),
        search=result.image.casefold(),
        found=sum(each.counted for each in result.objects),
    )
    findings = json.dumps({key: record[key] for key in KEPT_ONCE})
    put(
        db, "findings", result_id=result_id, pixels_sha256=new.pixels_sha256, thumbnail=new.thumbnail, findings=findings
    )
    add_masks(db, result_id, new.masks)
    return result_id


def note_overlap(db: Database, one_id: int, other_id: int) -> None:
    db.execute("insert or ignore into overlaps values (?1, ?2), (?2, ?1)", [one_id, other_id])


def give_pixel_size(db: Database, result_id: int, pixel_size: PixelSize) -> None:
    """In place of the one that it was analysed with. A new report must follow."""
    sql = "update findings set findings = json_set(findings, '$.given_pixel_size', json(?)) where result_id = ?"
    db.execute(sql, [as_json(pixel_size), result_id])


def save_report(db: Database, result_id: int, result: Result, review: Review, *, awaits_settings: bool) -> None:
    put(
        db,
        "reports",
        result_id=result_id,
        summary=as_json(result.summary),
        listing=as_json(result.to_json(objects=False)),
        review=as_json(review),
        objects=as_json(result.objects),
    )
    edited = bool(review.corrections or review.region)
    standing = {"left_out": review.left_out, "pooled_anyway": review.pooled_anyway}
    standing["needs_review"] = bool(result.summary.get(NEEDS_REVIEW))
    update(db, "results", result_id, **standing, edited=edited, awaits_settings=awaits_settings)


def log_event(db: Database, result_id: int, made_by: str, action: Action, detail: Json) -> None:
    """Call it after the change: it keeps the settings and figures that then hold."""
    db.execute(
        """insert into field_events (result_id, made_at, made_by, action, detail, settings, summary)
        select result_id, ?, ?, ?, ?, listing -> 'settings', summary from reports where result_id = ?""",
        [now(), made_by, action, json.dumps(detail), result_id],
    )
    db.execute("update results set revision = revision + 1 where id = ?", [result_id])


def place_of(db: Database, result_id: int) -> Place:
    sql = """select capture_id, source, image_file, sample_id, side, revision, replaced
        from results join captures on captures.id = capture_id where results.id = ?"""
    return Place(**_one(rows(db, sql, result_id), result_id))


def edits_of(db: Database, result_id: int) -> list[Edit]:
    sql = "select detail from field_events where result_id = ? and action = 'edited' order by id"
    return [EDIT.validate_json(each) for each in column(db, sql, result_id)]


def load_result(db: Database, result_id: int, *, objects: bool = True) -> Result:
    """Its `findings` are the machine's, without their masks, and its `report` is the reviewed one."""
    sql = """select listing, findings, iif(?, objects, '[]') as objects
        from reports join findings using (result_id) where result_id = ?"""
    row = _one(rows(db, sql, objects, result_id), result_id)
    record = from_json(row["listing"]) | from_json(row["findings"]) | {"objects": from_json(row["objects"])}
    return Result.from_record(record)


def reviewed_findings(db: Database, result_id: int) -> Findings:
    """Its objects and masks as they are after review."""
    result = load_result(db, result_id)
    if result.findings is None:
        raise NotFoundError(f"result {result_id} was not analysed")
    return as_reviewed(with_masks(db, result_id, result.findings), result.objects)


def listed(db: Database, ids: Sequence[int]) -> list[Json]:
    """The public form without objects, in the order given."""
    found = rows(db, f"{_LISTED} where results.id in (select value from json_each(?))", json.dumps(ids))
    by_id = {row["id"]: row for row in found}
    return [_public(by_id[each]) for each in ids if each in by_id]


def listing(db: Database, result_id: int) -> Json:
    return _one(listed(db, [result_id]), result_id)


def whole(db: Database, result_id: int) -> Json:
    """The public form with its objects, its review and its history."""
    public = listing(db, result_id)
    review = from_json(value(db, "select review from reports where result_id = ?", result_id))
    return public | {"review": review, "objects": objects_of(db, result_id), "history": history(db, result_id)}


def objects_of(db: Database, result_id: int) -> list[Json]:
    objects: list[Json] = from_json(value(db, "select objects from reports where result_id = ?", result_id))
    return objects


def object_of(db: Database, result_id: int, object_id: int) -> FoundObject:
    """As reviewed."""
    sql = """select each.value from reports, json_each(objects) as each
        where result_id = ? and each.value ->> 'id' = ?"""
    if (found := value(db, sql, result_id, object_id)) is None:
        raise NotFoundError(f"result {result_id} has no object {object_id}")
    return FoundObject(**from_json(found))


def history(db: Database, result_id: int) -> list[Json]:
    sql = "select made_at, made_by, action, detail, settings, summary from field_events where result_id = ? order by id"
    return [
        row | {key: from_json(row[key]) for key in ("detail", "settings", "summary")}
        for row in rows(db, sql, result_id)
    ]


def thumbnail(db: Database, result_id: int) -> bytes:
    jpeg: bytes | None = value(db, "select thumbnail from findings where result_id = ?", result_id)
    if jpeg is None:
        raise NotFoundError(f"there is no thumbnail of result {result_id}")
    return jpeg


def earlier_states(db: Database, result_id: int) -> list[int]:
    """The results that this one's file gave while it was half-written, or before it was tried again."""
    sql = """with recursive earlier(id) as (
            select capture_id from results where id = ?
            union select captures.id from captures join earlier on replaced_by = earlier.id)
        select id from results where capture_id in earlier and replaced"""
    return column(db, sql, result_id)


def ids_of_capture(db: Database, capture_id: int) -> list[int]:
    return column(db, "select id from results where capture_id = ?", capture_id)


def count_awaiting_settings(db: Database, assay: str) -> int:
    return int(value(db, f"select count(*) from {_AWAITING}", assay))


def awaiting_settings(db: Database, assay: str) -> list[int]:
    return column(db, f"select id from {_AWAITING}", assay)


def _one(found: list[Row], result_id: int) -> Row:
    if not found:
        raise NotFoundError(f"there is no result {result_id}")
    return found[0]


def _public(row: Row) -> Json:
    flags = {key: bool(row[key]) for key in ("replaced", "awaits_settings", "signed", "left_out", "edited")}
    reported: Json = from_json(row.pop("listing"))
    return row | reported | flags | {"simulated": row["source"] == "simulator"}
