"""Tables for intake."""

TABLES: tuple[str, ...] = ()
