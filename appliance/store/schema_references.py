"""The tables of references."""

TABLES: tuple[str, ...] = ()
