"""Tables for rehearsals and changes of method."""

TABLES: tuple[str, ...] = (
    # `old` is null where the stored answers stood in for it. The outcome names no file or sample.
    """create table rehearsals (
        id integer primary key autoincrement,
        assay text not null,
        old text,
        new text not null,
        made_at text not null,
        made_by text not null,
        outcome text not null
    )""",
    # The fields that differed most. They go when their result is deleted.
    """create table rehearsed_fields (
        id integer primary key autoincrement,
        rehearsal_id integer not null references rehearsals on delete cascade,
        result_id integer not null references results on delete cascade,
        detail text not null
    )""",
    "create index rehearsed_fields_by_rehearsal on rehearsed_fields (rehearsal_id)",
    "create index rehearsed_fields_by_result on rehearsed_fields (result_id)",
    # Only ever appended to. `protocol` is null for an assay's default, whose last change holds.
    """create table method_changes (
        id integer primary key autoincrement,
        assay text not null,
        protocol text,
        action text not null,
        old text,
        new text not null,
        made_at text not null,
        made_by text not null,
        rehearsal_id integer references rehearsals,
        reason text
    )""",
    "create index results_by_assay on results (assay, id)",
    "create index field_events_edits on field_events (result_id) where action = 'edited'",
)
