"""The database's tables. A released migration is never edited; a change is a new one."""

from sqlite_utils import Database, Migrations

from appliance.errors import ScopesideError

migrations = Migrations("scopeside")

FIRST_TABLES = (
    # A file or frame as it arrived. One that turns out to have been half-written names the whole one in
    # replaced_by. Paths are bytes, because they need not be UTF-8.
    """create table captures (
        id integer primary key autoincrement,
        taken_at text not null,
        source text not null,
        path blob,
        image_file text,
        replaced_by integer references captures
    )""",
    "create index captures_by_path on captures (path)",
    "create index captures_by_image_file on captures (image_file)",
    "create index captures_by_source on captures (source)",
    "create index captures_replaced on captures (replaced_by) where replaced_by is not null",
    # A page of a capture, and what the method saw in it. Bulky columns come last: lists never read them.
    """create table results (
        id integer primary key autoincrement,
        capture_id integer not null references captures on delete cascade,
        assay text not null,
        status text not null,
        awaits_settings integer not null,
        thumbnail blob,
        findings text not null
    )""",
    "create index results_by_capture on results (capture_id)",
    "create index results_awaiting_settings on results (assay, capture_id) where awaits_settings",
    # The findings under the bench's settings. Only ever appended to; a result's last report holds.
    """create table reports (
        id integer primary key autoincrement,
        result_id integer not null references results on delete cascade,
        made_at text not null,
        made_by text not null,
        reason text not null,
        listing text not null,
        objects text not null
    )""",
    "create index reports_by_result on reports (result_id)",
    # Each watched file as it was when last taken.
    """create table watched_files (
        path blob primary key,
        inode text not null,
        size integer not null,
        modified_ns integer not null,
        changed_ns integer not null,
        capture_id integer not null references captures
    )""",
    "create index watched_files_by_inode on watched_files (inode)",
    # What people said about the bench. Only ever appended to; an assay's last answer holds.
    """create table answers (
        id integer primary key autoincrement,
        assay text not null,
        made_at text not null,
        made_by text not null,
        settings text not null
    )""",
)


@migrations()
def first_tables(db: Database) -> None:
    for statement in FIRST_TABLES:
        db.execute(statement)


def migrate(db: Database) -> None:
    known = {migration.name for migration in migrations.pending(Database(memory=True))}
    if any(applied.name not in known for applied in migrations.applied(db)):
        raise ScopesideError(
            "this data folder was written by a newer Scopeside; upgrade, or choose another with --data"
        )
    migrations.apply(db)
