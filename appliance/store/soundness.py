"""Whether a data folder's database can be trusted, and what to do where it cannot."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from sqlite_utils import Database

from appliance.errors import ScopesideError
from appliance.store.data_folder import BACKUP_MARK, DataFolder
from appliance.store.images import stored_images
from appliance.store.schema import MIGRATION_NAMES, applied_migrations
from appliance.store.sql import column

LARGEST_CHECKED_AT_START_BYTES = 100_000_000  # a larger one is checked while the daemon already answers
OLDEST_SQLITE = 3, 38  # the first with the JSON operators -> and ->>


class UnusableDataError(OSError, ScopesideError):
    """The data folder cannot be used as it is. To the daemon it is a fault of storage, never of a request."""


class DamagedDataError(UnusableDataError):
    def __init__(self, folder: DataFolder, how: str) -> None:
        super().__init__(
            f"{folder.database} {how}. Nothing was deleted. Bring back a backup with "
            f"`scopeside restore BACKUP --data {folder.root} --replace`, or start afresh with another --data"
        )


def has_database(folder: DataFolder) -> bool:
    """False for a new folder. Call it before SQLite, which takes a lost database for a new one and drops its log."""
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise UnusableDataError(
            f"this Python has SQLite {sqlite3.sqlite_version}, and a data folder needs 3.38 or newer; "
            "install Scopeside with a Python that has it, such as that of Debian 12 or Ubuntu 24.04"
        )
    if (folder.root / BACKUP_MARK).exists():
        raise UnusableDataError(f"{folder.root} is a backup; make a data folder of it with `scopeside restore`")
    if folder.restore_unfinished.exists():
        raise UnusableDataError(f"a restore into {folder.root} was broken off; run `scopeside restore` again")
    if folder.database.exists():
        if not folder.database.stat().st_size:
            raise DamagedDataError(folder, "is empty")
        return True
    if any(stored_images(folder.images)) or any(each.exists() or each.is_symlink() for each in folder.database_files):
        raise DamagedDataError(folder, "is missing, though the folder has been in use")
    return False


def is_current(db: Database, folder: DataFolder) -> bool:
    """False for the format of an earlier release. Refuses a later one's."""
    applied = applied_migrations(db)
    if not applied:
        raise DamagedDataError(folder, "holds no Scopeside database")
    if applied - MIGRATION_NAMES:
        raise UnusableDataError(
            f"{folder.root} was written by a newer Scopeside; upgrade this one, or choose another --data. "
            "Nothing was deleted"
        )
    return applied == MIGRATION_NAMES


def is_checked_at_start(folder: DataFolder) -> bool:
    return folder.database.stat().st_size <= LARGEST_CHECKED_AT_START_BYTES


def check_pages(db: Database, folder: DataFolder) -> None:
    """Reads the whole database."""
    (verdict,) = column(db, "pragma quick_check(1)")
    if verdict != "ok":
        raise DamagedDataError(folder, f"is damaged ({verdict.splitlines()[-1]})")


def check_thoroughly(db: Database, folder: DataFolder) -> None:
    if faults := faults_of(db):
        raise DamagedDataError(folder, f"is damaged ({'; '.join(faults)})")


def faults_of(db: Database) -> list[str]:
    """More thorough than `check_pages`: the indexes and the references between rows too."""
    faults = [each for each in column(db, "pragma integrity_check(10)") if each != "ok"]
    dangling = db.execute('select "table", parent, count(*) from pragma_foreign_key_check group by 1, 2')
    return faults + [f"{count} rows of {table} name a missing row of {parent}" for table, parent, count in dangling]


@contextmanager
def explaining_damage(folder: DataFolder) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise DamagedDataError(folder, f"is damaged and cannot be used ({error})") from None
        raise
