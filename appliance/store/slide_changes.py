"""Notes what a transaction did that bears on a slide's grades.

Triggers see every way there, also a deletion's cascade. They are temporary, and so no part of the data folder.
"""

from dataclasses import dataclass

from sqlite_utils import Database

from appliance.store.sql import column

_ITS_SLIDE = "select 'slide', slide_id from wells where sample_id ="
_NOTED = {
    "insert on pools": f"{_ITS_SLIDE} new.sample_id",
    "update on pools": f"{_ITS_SLIDE} new.sample_id",
    "update of signed_at on samples": f"{_ITS_SLIDE} new.id",
    "insert on wells": "select 'slide', new.slide_id",
    "delete on wells": "select 'slide', old.slide_id",
    "insert on results": "select 'new field', new.id",
    "update of sample_id on results": """select 'field moved out', new.id from wells
        where sample_id = old.sample_id and new.sample_id is null""",
}


@dataclass(frozen=True)
class Changes:
    """`fields_moved_out` left a well for no sample."""

    slides: list[int]
    new_fields: list[int]
    fields_moved_out: list[int]


def watch(db: Database) -> None:
    db.execute("create temp table changes (kind text not null, id integer not null)")
    for number, (event, selection) in enumerate(_NOTED.items()):
        db.execute(f"create temp trigger note_{number} after {event} begin insert into changes {selection}; end")


def noted(db: Database) -> Changes:
    of_kind = "select distinct id from changes where kind = ?"
    return Changes(
        column(db, f"{of_kind} and id in (select id from slides)", "slide"),
        column(db, of_kind, "new field"),
        column(db, of_kind, "field moved out"),
    )


def forget(db: Database) -> None:
    db.execute("delete from changes")
