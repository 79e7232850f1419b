"""How long things have been stored, by a count of time that a wrong clock cannot carry far.

A box that loses power may come back in 1970 or in 2099, so the dates on results cannot say what is old. Their ids can:
they only grow, and marks note by when each had been reached.
"""

from dataclasses import dataclass
from math import inf

from sqlite_utils import Database

from appliance.store.sql import put, rows, value

DAY_S = 86_400
LONGEST_BELIEVED_GAP_S = 4 * DAY_S  # switched off over a long weekend


@dataclass(frozen=True)
class Mark:
    """Results and samples up to these ids."""

    result_id: int = 0
    sample_id: int = 0


def count_time(db: Database, clock_s: float, ran_s: float | None) -> None:
    """`ran_s` is how long the daemon has run since the last call. At a start it is None: only the clock can tell."""
    counted_s = 0.0
    for last in rows(db, "select * from counted_time"):
        gap_s = clock_s - last["clock_s"]
        believed_s = gap_s if 0 <= gap_s <= LONGEST_BELIEVED_GAP_S else 0
        counted_s = last["counted_s"] + (believed_s if ran_s is None else ran_s)
    put(db, "counted_time", id=1, clock_s=clock_s, counted_s=counted_s)
    reached = Mark(_last_id(db, "results"), _last_id(db, "samples"))
    if reached != _mark_at(db, inf):
        put(db, "age_marks", counted_s=counted_s, result_id=reached.result_id, sample_id=reached.sample_id)


def older_than(db: Database, days: int) -> Mark:
    return _mark_at(db, (value(db, "select counted_s from counted_time") or 0) - days * DAY_S)


def _last_id(db: Database, table: str) -> int:
    return int(value(db, "select seq from sqlite_sequence where name = ?", table) or 0)


def _mark_at(db: Database, counted_s: float) -> Mark:
    sql = "select result_id, sample_id from age_marks where counted_s <= ? order by id desc limit 1"
    return Mark(**next(iter(rows(db, sql, counted_s)), {}))
