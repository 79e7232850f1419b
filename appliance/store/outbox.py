"""What the webhook has to deliver, and how that went. A sample's rows go when it is deleted."""

from datetime import datetime
from typing import Literal
from uuid import uuid4

from pydantic import BaseModel, Field
from sqlite_utils import Database

from appliance import __version__
from appliance.store import captures, fields, samples
from appliance.store.sql import Row, as_json, now, put, rows, stamp, update, value

Event = Literal["sample.signed", "sample.reopened"]

# No file's name: a field can be deleted while a message about it still waits.
_OF_A_FIELD = ("id", "side", "edited", "summary", "warnings", "um_per_px", "image_sha256", "model_sha256", "version")


class Delivery(BaseModel):
    id: int
    sample_id: int
    event: Event
    queued_at: str
    attempts: int
    due_at: str | None = Field(description="When it is tried next.")
    delivered_at: str | None
    problem: str | None = Field(description="Why the last try failed.")


def queue(db: Database, sample_id: int, event: Event) -> None:
    """The message is fixed now, so every try sends the same bytes."""
    listed = fields.listed(db, samples.field_ids(db, sample_id))
    message = {
        "id": uuid4(),
        "event": event,
        "version": __version__,
        "simulated": "simulator" in captures.sources(db),
        "sample": samples.get(db, sample_id).model_dump(exclude={"collecting", "side", "details_revision"}),
        "fields": [{key: each[key] for key in _OF_A_FIELD} for each in listed],
    }
    put(db, "deliveries", sample_id=sample_id, event=event, queued_at=now(), due_at=now(), payload=as_json(message))


def knows(db: Database, sample_id: int) -> bool:
    return bool(value(db, "select 1 from deliveries where sample_id = ? limit 1", sample_id))


def next_due(db: Database, latest_possible: datetime) -> Row | None:
    """A sample's messages go in order. One due after `latest_possible` means that the clock was set back."""
    sql = """select id, attempts, payload from deliveries as this
        where due_at is not null and (due_at <= ? or due_at > ?) and not exists
            (select 1 from deliveries where sample_id = this.sample_id and id < this.id and due_at is not null)
        order by due_at limit 1"""
    return next(iter(rows(db, sql, now(), stamp(latest_possible))), None)


def note_delivered(db: Database, delivery_id: int, attempts: int) -> None:
    update(
        db, "deliveries", delivery_id, attempts=attempts, delivered_at=now(), due_at=None, problem=None, payload=None
    )


def note_failed(db: Database, delivery_id: int, attempts: int, problem: str, due_at: datetime) -> None:
    update(db, "deliveries", delivery_id, attempts=attempts, problem=problem, due_at=stamp(due_at))


def make_all_due(db: Database) -> None:
    db.execute("update deliveries set due_at = ? where due_at is not null", [now()])


def count_waiting(db: Database) -> int:
    return int(value(db, "select count(*) from deliveries where due_at is not null"))


def listed(db: Database, sample_id: int | None, most: int) -> list[Delivery]:
    """A sample's, or else those that wait. Oldest first."""
    wanted, given = ("due_at is not null", []) if sample_id is None else ("sample_id = ?", [sample_id])
    sql = f"select {', '.join(Delivery.model_fields)} from deliveries where {wanted} order by id limit ?"
    return [Delivery(**row) for row in rows(db, sql, *given, most)]
