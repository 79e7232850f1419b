"""The tables of masks."""

TABLES: tuple[str, ...] = ()
