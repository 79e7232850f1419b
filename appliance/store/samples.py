"""Stored samples: their details, their pooled result and their record."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import BaseModel, Field
from pydantic_core import from_json
from sqlite_utils import Database

from appliance.errors import ConflictError, NotFoundError
from appliance.pipeline.pooling import Member, Pool
from appliance.pipeline.result import Json
from appliance.sources.arrival import Side
from appliance.store.objectives import Objective
from appliance.store.promotions import pooling_key
from appliance.store.protocols import Recipe
from appliance.store.references import Comparison
from appliance.store.sql import as_json, column, now, put, rows, stamp, update, value

CULTURE = "iif(culture = '', name, culture)"
FIRST_MOMENT, LAST_MOMENT = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)
Action = Literal[
    "created",
    "changed",
    "field moved in",
    "field moved out",
    "field deleted",
    "reference chosen",
    "signed",
    "reopened",
    "analysed again",
]

_AS_JSON = ("settings", "objective", "signed_comparison", "signed_well")
_MEMBERS = """select id, pixels_sha256 as picture, side, left_out, summary, capture_id as file, found, pooled_anyway,
    json_extract(listing, '$.warnings', '$.method', '$.um_per_px', '$.model_sha256') as measured,
    (select json_group_array(other_id) from overlaps where overlaps.result_id = results.id) as overlaps
    from results join findings on findings.result_id = id join reports on reports.result_id = id"""
_SELECT = "select *, ifnull(collects_until > ?, 0) as collecting from samples join pools on sample_id = id"


class SampleWell(BaseModel):
    slide_id: int
    slide_name: str
    position: int
    role: str
    specimen: str
    dilution: int | None = Field(description="80 for 1:80.")
    no_grade_because: str | None
    confirmed_pattern: str | None = Field(description="A person's word, which outranks the summary's.")
    confirmed_by: str | None


class Sample(BaseModel):
    id: int
    name: str
    culture: str = Field(description="Samples of one culture form a growth curve. If empty, the name stands for it.")
    operator: str
    notes: str
    protocol: str | None
    assay: str
    method: str
    settings: dict[str, Any] = Field(description="They hold for every one of its fields.")
    objective: Objective | None = Field(description="It gives its fields their pixel size.")
    created_at: str
    counted_at: str
    signed_at: str | None
    signed_by: str | None
    collecting: bool = Field(description="New pictures that name no sample go to this one.")
    side: Side = Field(description="The chamber's side, or the slide, that new pictures are of.")
    revision: int = Field(description="Grows with every change to it or its fields.")
    details_revision: int = Field(description="The revision at which its details or settings last changed.")
    pool: Pool
    # With defaults, since an export may read a folder that no daemon has upgraded yet.
    reference_id: int | None = Field(default=None, description="The reference that it is compared with.")
    signed_comparison: Comparison | None = Field(default=None, description="That comparison, as it was signed.")
    signed_well: SampleWell | None = Field(default=None, description="Its well on a slide, as it was signed.")


class SampleEvent(BaseModel):
    made_at: str
    made_by: str
    action: Action
    detail: dict[str, Any]


def add_sample(db: Database, details: Json, recipe: Recipe, made_by: str) -> int:
    row = {"culture": "", "operator": "", "notes": "", "counted_at": now()} | details | dict(recipe)
    sample_id = put(db, "samples", **_stored(row), created_at=now(), search="")
    log_event(db, sample_id, made_by, "created")
    save_pool(db, sample_id, Pool())
    change_details(db, sample_id)
    return sample_id


def change_details(db: Database, sample_id: int, **details: Any) -> None:
    sample = get(db, sample_id).model_copy(update=details)
    search = "\n".join([sample.name, sample.culture, sample.notes]).casefold()
    revision = sample.revision + 1
    update(db, "samples", sample_id, search=search, revision=revision, details_revision=revision, **_stored(details))


def _stored(details: Json) -> Json:
    return {key: as_json(each) if key in _AS_JSON else each for key, each in details.items()}


def save_pool(db: Database, sample_id: int, pool: Pool) -> None:
    put(db, "pools", sample_id=sample_id, pool=as_json(pool))
    db.execute("update samples set revision = revision + 1 where id = ?", [sample_id])


def log_event(db: Database, sample_id: int, made_by: str, action: Action, **detail: object) -> None:
    put(
        db,
        "sample_events",
        sample_id=sample_id,
        made_at=now(),
        made_by=made_by,
        action=action,
        detail=json.dumps(detail),
    )


def collect_into(db: Database, sample_id: int, until: datetime) -> None:
    db.execute("update samples set collects_until = null where collects_until is not null")
    update(db, "samples", sample_id, collects_until=stamp(until))


def listed(db: Database, ids: Sequence[int]) -> list[Sample]:
    """In the order given."""
    found = rows(db, f"{_SELECT} where id in (select value from json_each(?))", now(), json.dumps(ids))
    by_id = {row["id"]: row | {key: from_json(row[key]) for key in (*_AS_JSON, "pool") if key in row} for row in found}
    return [Sample.model_validate(by_id[each]) for each in ids if each in by_id]


def get(db: Database, sample_id: int) -> Sample:
    if found := listed(db, [sample_id]):
        return found[0]
    raise NotFoundError(f"there is no sample {sample_id}")


def unsigned(db: Database, sample_id: int) -> Sample:
    """The sample, for a caller that is about to change it or one of its fields."""
    sample = get(db, sample_id)
    if sample.signed_at:
        raise ConflictError(f"the sample was signed by {sample.signed_by}; reopen it to change anything")
    return sample


def collecting(db: Database) -> Sample | None:
    return next(iter(listed(db, column(db, "select id from samples where collects_until > ?", now()))), None)


def named_by_source(db: Database, key: str, assay: str, earliest: datetime, latest: datetime) -> Sample | None:
    """The newest one with this key whose pictures reach into that span of time."""
    sql = """select id from samples where source_key = ? and assay = ? and last_pictured_at >= ? and counted_at <= ?
        order by id desc limit 1"""
    return next(iter(listed(db, column(db, sql, key, assay, stamp(earliest), stamp(latest)))), None)


def note_picture(db: Database, sample_id: int, pictured_at: datetime) -> None:
    sql = "update samples set last_pictured_at = max(ifnull(last_pictured_at, ''), ?) where id = ?"
    db.execute(sql, [stamp(pictured_at), sample_id])


def field_ids(db: Database, sample_id: int) -> list[int]:
    """Oldest first."""
    return column(db, "select id from results where sample_id = ? and replaced = 0 order by id", sample_id)


def members(db: Database, sample_id: int) -> list[Member]:
    return [_member(row) for row in rows(db, f"{_MEMBERS} where sample_id = ? and replaced = 0 order by id", sample_id)]


def member(db: Database, result_id: int) -> Member:
    return _member(rows(db, f"{_MEMBERS} where id = ?", result_id)[0])


def _member(row: Json) -> Member:
    parsed: Json = {"summary": from_json(row["summary"]), "overlaps": frozenset(from_json(row["overlaps"]))}
    warnings, method, um_per_px, hashes = from_json(row.pop("measured"))
    parsed["model"] = pooling_key(method, hashes)
    return Member(**row | parsed, warnings=tuple(warnings), method=method, um_per_px=um_per_px)


def again_of(db: Database, sample_id: int) -> int | None:
    """The sample whose pictures this one has analysed again."""
    sql = "select detail ->> 'again_of' from sample_events where sample_id = ? and action = 'analysed again'"
    first: int | None = value(db, sql, sample_id)
    return first


def history(db: Database, sample_id: int) -> list[SampleEvent]:
    sql = "select made_at, made_by, action, detail from sample_events where sample_id = ? order by id"
    return [SampleEvent.model_validate(row | {"detail": from_json(row["detail"])}) for row in rows(db, sql, sample_id)]


def of_culture(db: Database, culture: str, since: datetime | None, until: datetime | None, most: int) -> list[Sample]:
    """The last `most` in that span of time, oldest first."""
    sql = f"""select id from samples where {CULTURE} = ? and counted_at >= ? and counted_at < ?
        order by counted_at desc limit ?"""
    return listed(db, column(db, sql, culture, stamp(since or FIRST_MOMENT), stamp(until or LAST_MOMENT), most)[::-1])


def beyond_newest(db: Database, keep: int) -> list[int]:
    return column(db, "select id from samples order by id desc limit -1 offset ?", keep)
