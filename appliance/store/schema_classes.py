"""Tables for classes."""

TABLES: tuple[str, ...] = ()
