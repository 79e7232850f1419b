"""The few forms of statement that the store uses. Names come from the code, and values are always bound."""

from datetime import UTC, datetime
from typing import Any

from pydantic_core import to_json
from sqlite_utils import Database

Row = dict[str, Any]
LAST_ID = 2**63 - 1


def rows(db: Database, sql: str, *parameters: object) -> list[Row]:
    cursor = db.execute(sql, parameters)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor]


def column(db: Database, sql: str, *parameters: object) -> list[Any]:
    return [row[0] for row in db.execute(sql, parameters)]


def value(db: Database, sql: str, *parameters: object) -> Any:
    return next(iter(column(db, sql, *parameters)), None)


def put(db: Database, table: str, **row: object) -> int:
    """Inserts the row, in place of any with the same key. Gives its rowid."""
    sql = f"insert or replace into {table} ({', '.join(row)}) values ({', '.join('?' * len(row))})"
    return int(db.execute(sql, list(row.values())).lastrowid or 0)


def update(db: Database, table: str, row_id: int, **values: object) -> None:
    db.execute(
        f"update {table} set {', '.join(f'{name} = ?' for name in values)} where id = ?", [*values.values(), row_id]
    )


def as_json(data: object) -> str:
    """Dataclasses too. NaN becomes null: it is an unknown value, and SQLite's JSON functions refuse it."""
    return to_json(data, inf_nan_mode="null").decode()


def stamp(moment: datetime) -> str:
    """As text that sorts in the order of time."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")


def now() -> str:
    return stamp(datetime.now(UTC))
