"""The tables of whole slides that are kept, and not analysed yet."""

TABLES: tuple[str, ...] = (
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
