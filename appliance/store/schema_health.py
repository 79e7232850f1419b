"""Tables for alerts, and for the microscope's health over weeks."""

TABLES: tuple[str, ...] = (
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
