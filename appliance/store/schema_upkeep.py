"""Tables for upkeep."""

TABLES: tuple[str, ...] = ()
