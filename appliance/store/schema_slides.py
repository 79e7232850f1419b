"""The tables of slides."""

TABLES: tuple[str, ...] = (
    # One run. `recipe` is that of the wells that are made on it.
    """create table slides (
        id integer primary key autoincrement,
        name text not null,
        created_at text not null,
        created_by text not null,
        recipe text not null
    )""",
    # A sample's place on a slide. A dilution of 80 is 1:80.
    """create table wells (
        sample_id integer primary key references samples on delete cascade,
        slide_id integer not null references slides on delete cascade,
        position integer not null,
        role text not null,
        specimen text not null,
        dilution integer,
        unique (slide_id, position)
    )""",
    # Only ever appended to. `basis` is the well's result as the person saw it.
    """create table confirmations (
        id integer primary key autoincrement,
        slide_id integer not null references slides on delete cascade,
        sample_id integer not null references samples on delete cascade,
        made_at text not null,
        made_by text not null,
        pattern text not null,
        basis text not null
    )""",
    "create index confirmations_by_slide on confirmations (slide_id)",
    "create index confirmations_by_sample on confirmations (sample_id)",
    # The range of a field's raw pixel values, measured once it is in a well.
    """create table pixel_ranges (
        result_id integer primary key references results on delete cascade,
        depth text not null,
        dark real not null,
        bright real not null,
        full_scale real not null
    )""",
    # How the camera was set when it took a field of an assay with controls.
    "create table exposures (result_id integer primary key references results on delete cascade, setup text not null)",
)
