"""Brings a database to today's tables. A change to them is a new module in migrations/, listed here."""

from types import ModuleType

from sqlite_utils import Database, Migrations

from appliance.store.migrations import first_tables, masks_references_slides, upkeep_and_models
from appliance.store.sql import column, value

migrations = Migrations("scopeside")


def _register(migration: ModuleType) -> None:
    @migrations(name=migration.__name__.rpartition(".")[2])
    def execute(db: Database) -> None:
        for statement in migration.STATEMENTS:
            db.execute(statement)


for _module in (first_tables, masks_references_slides, upkeep_and_models):
    _register(_module)

MIGRATION_NAMES = frozenset(migration.name for migration in migrations.pending(Database(memory=True)))


def applied_migrations(db: Database) -> set[str]:
    """Asked for by every reader, so in two plain statements."""
    table = migrations.migrations_table
    if not value(db, "select 1 from sqlite_schema where name = ?", table):
        return set()
    return set(column(db, f"select name from {table} where migration_set = ?", migrations.name))


def migrate(db: Database) -> None:
    """All steps or none, so that a database is always in the format of some release."""
    with db.atomic():
        migrations.apply(db)
