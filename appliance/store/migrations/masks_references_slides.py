"""Masks, a lab's references, slides of wells, and whole slides that wait to be analysed."""

MASKS = (
    # The machine's masks, which never change; edits are applied when they are read. See masks.py for the packing.
    """create table masks (
        result_id integer primary key references results on delete cascade,
        id_mask blob,
        parts_mask blob,
        levels_mask blob
    )""",
    "alter table results add column needs_review integer not null default 0",
)

REFERENCES = (
    # Never changed but to retire one. It outlives its samples, so it holds their ids and none of their names.
    """create table lab_references (
        id integer primary key autoincrement,
        name text not null,
        assay text not null,
        made_at text not null,
        made_by text not null,
        retired_at text,
        retired_by text,
        sample_ids text not null,
        data text not null
    )""",
    "alter table samples add column reference_id integer references lab_references",
    "alter table samples add column signed_comparison text not null default 'null'",
    "alter table samples add column signed_well text not null default 'null'",
)

SLIDES = (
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

SLIDE_JOBS = (
    # A job ends in the transaction that stores its result. `replaces` is the refused result that it tries again.
    """create table slide_jobs (
        id integer primary key autoincrement,
        capture_id integer not null unique references captures,
        name text not null,
        recipe text not null,
        um_per_px real,
        sample_id integer references samples on delete set null,
        side integer not null,
        replaces integer references results on delete cascade
    )""",
    # The objects measured so far. `key` is a hash of all that they depend on.
    """create table slide_job_steps (
        job_id integer not null references slide_jobs on delete cascade,
        key text not null,
        measured text not null,
        primary key (job_id, key)
    )""",
)

STATEMENTS = (*MASKS, *REFERENCES, *SLIDES, *SLIDE_JOBS)
