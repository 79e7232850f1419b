"""The tables of masks, and the flag by which fields that need review are found."""

TABLES: tuple[str, ...] = (
    # The machine's masks, which never change; edits are applied when they are read. See masks.py for the packing.
    """create table masks (
        result_id integer primary key references results on delete cascade,
        id_mask blob,
        parts_mask blob,
        levels_mask blob
    )""",
    "alter table results add column needs_review integer not null default 0",
)
