"""The tables by which retention knows what is old. See ages.py."""

TABLES: tuple[str, ...] = (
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
