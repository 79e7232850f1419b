"""The tables of slides."""

TABLES: tuple[str, ...] = ()
