"""Tables for models."""

TABLES: tuple[str, ...] = ()
