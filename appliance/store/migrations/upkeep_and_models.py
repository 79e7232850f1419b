"""Output folders, the ages that retention goes by, alerts and health, rehearsals and changes of method."""

INTAKE = (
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

AGES = (
    # One row: the seconds counted so far, and what the clock said then.
    "create table counted_time (id integer primary key, clock_s real not null, counted_s real not null)",
    # The last ids that had been given out by then.
    """create table age_marks (
        id integer primary key,
        counted_s real not null,
        result_id integer not null,
        sample_id integer not null
    )""",
)

HEALTH = (
    """create table alerts (
        id text primary key,
        kind text not null,
        subject text not null,
        message text not null,
        began_at text not null,
        ended_at text,
        told text not null
    )""",
    # Pictures that can be compared. `um_per_px` tells the objectives apart where none is named.
    """create table instruments (
        id integer primary key autoincrement,
        source text not null,
        assay text not null,
        objective text not null,
        width integer not null,
        height integer not null,
        um_per_px real,
        last_result_id integer not null default 0,
        normal_from text,
        normal_by text
    )""",
    # They say nothing of a sample, and outlive the results that they were measured on.
    """create table health_readings (
        id integer primary key,
        instrument_id integer not null references instruments,
        day text not null,
        hour integer not null,
        blur real,
        brightness real,
        evenness real,
        dust integer,
        pixel_size real
    )""",
    "create index health_readings_by_day on health_readings (instrument_id, day, hour)",
    # The dark spots of an instrument's last few fields. They show the cells, so they go with their result.
    """create table health_shades (
        result_id integer primary key references results on delete cascade,
        instrument_id integer not null references instruments,
        png blob not null
    )""",
    "create table health_progress (id integer primary key check (id = 1), last_result_id integer not null)",
)

MODELS = (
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

STATEMENTS = (*INTAKE, *AGES, *HEALTH, *MODELS)
