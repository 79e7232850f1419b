"""Stored rehearsals: an old and a new method, scored on the same reviewed fields."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, Field
from pydantic_core import from_json
from sqlite_utils import Database

from appliance.errors import NotFoundError
from appliance.store.sql import Row, column, now, put, rows

Verdict = Literal["better", "same", "worse", "too few"]
MarkKind = Literal["right", "missed", "extra", "other class"]


class Scores(BaseModel):
    """Null where the fields hold nothing to score that against."""

    f1: float | None
    precision: float | None
    recall: float | None
    count_error: float | None = Field(description="The fields' count errors, added up, over their reviewed count.")
    class_accuracy: float | None = Field(description="The mean over the classes that have enough objects.")
    withheld: int = Field(description="The fields in which it withheld a main figure that the review has.")


class ClassScores(BaseModel):
    """The share given the right class, of those that each method found."""

    label: str
    objects: int
    old: float | None
    new: float | None


class Outcome(BaseModel):
    verdict: Verdict
    reasons: list[str]
    notes: list[str] = Field(description="What may favour one of the two.")
    fields: int
    objects: int
    old: Scores
    new: Scores
    classes: list[ClassScores]
    old_sha256: dict[str, str]
    new_sha256: dict[str, str]


class Mark(BaseModel):
    kind: MarkKind
    box: tuple[float, float, float, float] = Field(description="x, y, width and height.")


class Answer(BaseModel):
    count: int
    error: str | None
    marks: list[Mark]


class Difference(BaseModel):
    """A field on which the two methods differ."""

    result_id: int
    width: int
    height: int
    reviewed: int
    old: Answer
    new: Answer


class Rehearsed(BaseModel):
    outcome: Outcome
    differences: list[Difference]


class Rehearsal(BaseModel):
    id: int
    assay: str
    old: str | None = Field(description="Null where the answers that were stored with the fields stand for it.")
    new: str
    made_at: str
    made_by: str
    outcome: Outcome


def add_rehearsal(db: Database, assay: str, old: str | None, new: str, made_by: str, done: Rehearsed) -> int:
    outcome = done.outcome.model_dump_json()
    rehearsal_id = put(db, "rehearsals", assay=assay, old=old, new=new, made_at=now(), made_by=made_by, outcome=outcome)
    sql = "insert into rehearsed_fields (rehearsal_id, result_id, detail) select ?, id, ? from results where id = ?"
    for each in done.differences:  # unless it was deleted meanwhile
        db.execute(sql, [rehearsal_id, each.model_dump_json(), each.result_id])
    return rehearsal_id


def latest(db: Database, assay: str) -> list[Rehearsal]:
    """The last one of each pair of methods, newest first."""
    sql = "select * from rehearsals where id in (select max(id) from rehearsals where assay = ? group by old, new)"
    return _parsed(rows(db, f"{sql} order by -id", assay))


def get(db: Database, rehearsal_id: int) -> Rehearsal:
    if found := _parsed(rows(db, "select * from rehearsals where id = ?", rehearsal_id)):
        return found[0]
    raise NotFoundError(f"there is no rehearsal {rehearsal_id}")


def differences(db: Database, rehearsal_id: int) -> list[Difference]:
    """The greatest first."""
    sql = "select detail from rehearsed_fields where rehearsal_id = ? order by id"
    return [Difference.model_validate_json(each) for each in column(db, sql, rehearsal_id)]


def _parsed(found: Sequence[Row]) -> list[Rehearsal]:
    return [Rehearsal.model_validate(row | {"outcome": from_json(row["outcome"])}) for row in found]
