"""Tables for intake."""

TABLES: tuple[str, ...] = (
    # The watched folder or camera, the objective that a folder gave its file, and the folder's output folder.
    "alter table captures add column origin text",
    "alter table captures add column objective text",
    "alter table captures add column output blob",
    # Results that wait to be written to an output folder, or to be removed from it once they are replaced.
    """create table outputs (
        id integer primary key autoincrement,
        result_id integer not null references results on delete cascade,
        folder blob not null
    )""",
    "create index outputs_by_result on outputs (result_id)",
    "create index outputs_by_folder on outputs (folder)",
    "create table folder_mounts (folder blob primary key, point blob not null, kind text not null)",
)
