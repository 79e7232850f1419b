"""A lab's own normal values, each built once from some of its samples."""

from pydantic import BaseModel, Field
from pydantic_core import from_json
from sqlite_utils import Database

from appliance.assays.presentation import Table
from appliance.errors import ConflictError, NotFoundError
from appliance.pipeline.result import Json
from appliance.store.sql import as_json, now, put, rows, update, value

_SELECT = "select id, name, assay, made_at, made_by, retired_at, retired_by, sample_ids from lab_references"


class SavedReference(BaseModel):
    id: int
    name: str
    assay: str
    made_at: str
    made_by: str
    retired_at: str | None
    retired_by: str | None
    sample_ids: list[int] = Field(description="It holds them as they were then, even if they are changed or deleted.")


class Comparison(BaseModel):
    reference: SavedReference
    table: Table


def add(db: Database, name: str, assay: str, sample_ids: list[int], data: Json, made_by: str) -> int:
    if any(each.name.casefold() == name.casefold() and not each.retired_at for each in listed(db, assay)):
        raise ConflictError(f"there is a reference {name!r} already; retire it, or choose another name")
    built = {"sample_ids": as_json(sample_ids), "data": as_json(data)}
    return put(db, "lab_references", name=name, assay=assay, made_at=now(), made_by=made_by, **built)


def retire(db: Database, reference_id: int, made_by: str) -> None:
    update(db, "lab_references", in_use(db, reference_id).id, retired_at=now(), retired_by=made_by)


def listed(db: Database, assay: str | None) -> list[SavedReference]:
    """Newest first."""
    return [_saved(row) for row in rows(db, f"{_SELECT} where assay = ifnull(?, assay) order by id desc", assay)]


def get(db: Database, reference_id: int) -> SavedReference:
    if found := rows(db, f"{_SELECT} where id = ?", reference_id):
        return _saved(found[0])
    raise NotFoundError(f"there is no reference {reference_id}")


def in_use(db: Database, reference_id: int) -> SavedReference:
    reference = get(db, reference_id)
    if reference.retired_at:
        raise ConflictError(f"the reference was retired by {reference.retired_by}")
    return reference


def data_of(db: Database, reference_id: int) -> Json:
    data: Json = from_json(value(db, "select data from lab_references where id = ?", reference_id))
    return data


def _saved(row: Json) -> SavedReference:
    return SavedReference.model_validate(row | {"sample_ids": from_json(row["sample_ids"])})
