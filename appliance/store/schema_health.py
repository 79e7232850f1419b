"""Tables for health."""

TABLES: tuple[str, ...] = ()
