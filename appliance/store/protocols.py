"""Saved protocols, and what people last said about the bench."""

import json
from typing import Any

from pydantic import BaseModel, ConfigDict
from sqlite_utils import Database

from appliance.errors import NotFoundError
from appliance.pipeline.result import Json
from appliance.store.objectives import Objective
from appliance.store.sql import now, put, rows, value


class Recipe(BaseModel):
    """How a sample is analysed. A sample takes a copy, so a later change to its protocol leaves it alone."""

    model_config = ConfigDict(frozen=True)

    assay: str
    method: str
    settings: dict[str, Any]
    objective: Objective | None = None


class Protocol(Recipe):
    id: int
    name: str


def save_protocol(db: Database, name: str, recipe: Recipe) -> Protocol:
    """In place of any with that name."""
    return Protocol(id=put(db, "protocols", name=name, recipe=recipe.model_dump_json()), name=name, **dict(recipe))


def protocols(db: Database) -> list[Protocol]:
    found = rows(db, "select * from protocols order by name collate nocase")
    return [Protocol(id=row["id"], name=row["name"], **json.loads(row["recipe"])) for row in found]


def protocol_named(db: Database, name: str) -> Protocol:
    for protocol in protocols(db):
        if protocol.name == name:
            return protocol
    raise NotFoundError(f"there is no protocol {name!r}")


def protocol_with_id(db: Database, protocol_id: int) -> Protocol:
    for protocol in protocols(db):
        if protocol.id == protocol_id:
            return protocol
    raise NotFoundError(f"there is no protocol {protocol_id}")


def change_method(db: Database, protocol_id: int, method: str) -> None:
    db.execute("update protocols set recipe = json_set(recipe, '$.method', ?) where id = ?", [method, protocol_id])


def delete_protocol(db: Database, protocol_id: int) -> None:
    db.execute("delete from protocols where id = ?", [protocol_id])


def add_answer(db: Database, assay: str, settings: Json, made_by: str) -> None:
    put(db, "answers", assay=assay, made_at=now(), made_by=made_by, settings=json.dumps(settings))


def last_answer(db: Database, assay: str) -> Json:
    stored = value(db, "select settings from answers where assay = ? order by id desc limit 1", assay)
    answer: Json = json.loads(stored or "{}")
    return answer


def was_answered_after(db: Database, assay: str, moment: str) -> bool:
    return bool(value(db, "select 1 from answers where assay = ? and made_at >= ?", assay, moment))
