"""How much is stored."""

from datetime import datetime

from sqlite_utils import Database

from appliance.store.sql import value


def newest_result(db: Database) -> int:
    """Its id, even if it was deleted since. Ids are never used twice, so this counts all that were ever stored."""
    return int(value(db, "select seq from sqlite_sequence where name = 'results'") or 0)


def last_result_at(db: Database) -> datetime | None:
    taken_at = value(db, "select taken_at from results order by id desc limit 1")
    return datetime.fromisoformat(taken_at) if taken_at else None


def results_by_assay_and_status(db: Database) -> dict[tuple[str, str], int]:
    sql = "select assay, status, count(*) from results not indexed where not replaced group by assay, status"
    return {(assay, status): count for assay, status, count in db.execute(sql)}
