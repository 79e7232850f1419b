"""Troubles that lasted, and how much of each the webhook has been told."""

from dataclasses import asdict, dataclass
from typing import Literal

from sqlite_utils import Database

from appliance.store.sql import put, rows

Kind = Literal["camera", "disk", "folder", "intake", "method"]
Told = Literal["nothing", "began", "ended"]
MOST_KEPT = 200  # of those that have ended


@dataclass(frozen=True)
class Alert:
    id: str
    kind: Kind
    subject: str
    message: str
    began_at: str
    ended_at: str | None = None
    told: Told = "nothing"


def load(db: Database) -> list[Alert]:
    """Oldest first."""
    return [Alert(**row) for row in rows(db, "select * from alerts order by rowid")]


def save(db: Database, alerts: list[Alert]) -> None:
    """In place of all that are stored."""
    db.execute("delete from alerts")
    for alert in alerts:
        put(db, "alerts", **asdict(alert))
