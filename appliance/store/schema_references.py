"""The tables of references."""

TABLES: tuple[str, ...] = (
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
