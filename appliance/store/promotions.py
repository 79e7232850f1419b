"""The log of which method each protocol, and each assay's default, was given by whom."""

import json
from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel, Field
from sqlite_utils import Database

from appliance.pipeline.review import APPLIED
from appliance.store.sql import now, put, rows, value
from appliance.vision.rewritten import as_rewritten

Action = Literal["saved", "promoted", "overridden", "went back", "upgraded"]


class MethodChange(BaseModel):
    """`upgraded` says that an upgrade changed a method's networks, in a folder that had kept none."""

    id: int
    assay: str
    protocol: str | None = Field(description="Null for the assay's default.")
    action: Action
    old: str | None
    new: str
    made_at: str
    made_by: str
    rehearsal_id: int | None
    reason: str | None


def log_change(
    db: Database, assay: str, protocol: str | None, action: Action, old: str | None, new: str, **details: object
) -> None:
    put(db, "method_changes", assay=assay, protocol=protocol, action=action, old=old, new=new, made_at=now(), **details)


def changes(db: Database, assay: str) -> list[MethodChange]:
    """Newest first."""
    return [MethodChange(**row) for row in rows(db, "select * from method_changes where assay = ? order by -id", assay)]


def last_method(db: Database, assay: str, protocol: str | None) -> str | None:
    """It outlasts the protocol itself."""
    sql = "select new from method_changes where assay = ? and protocol is ? and action != 'upgraded' order by -id"
    method: str | None = value(db, f"{sql} limit 1", assay, protocol)
    return method


def default_method(db: Database, assay: str) -> str | None:
    """The one that a person promoted for work without a protocol."""
    return last_method(db, assay, None)


def method_before(db: Database, assay: str, protocol: str | None) -> str | None:
    """Where going back leads. Each step back takes one more change back, and never forward again."""
    earlier: list[str] = []
    for change in reversed(changes(db, assay)):
        if change.protocol != protocol or change.action == "upgraded":
            continue
        if change.action == "went back":
            earlier.pop()
        elif change.old and change.old != change.new:
            earlier.append(change.old)
    return earlier[-1] if earlier else None


def analysing_hashes(model_sha256: Mapping[str, str]) -> dict[str, str]:
    """Of a result's hashes, those of the models that analysed it, and not of those that staged it later."""
    return {key: each for key, each in model_sha256.items() if not key.startswith(APPLIED)}


def pooling_key(method: str, model_sha256: Mapping[str, str]) -> str:
    """Equal for results of the same method and weights, which alone can be pooled or set side by side."""
    return " ".join([method.partition("@")[0], *sorted(as_rewritten(analysing_hashes(model_sha256)).values())])


def last_hashes(db: Database, assay: str, method: str) -> dict[str, str] | None:
    """Those of the method's newest result, if that is among the assay's last few."""
    sql = """select listing -> 'model_sha256' from reports
        where result_id in (select id from results where assay = ? order by id desc limit 200)
        and listing ->> 'method' = ? order by result_id desc limit 1"""
    found = value(db, sql, assay, method)
    return None if found is None else analysing_hashes(json.loads(found))
