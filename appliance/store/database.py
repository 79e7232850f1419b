"""Connections to a data folder: one that writes, and any number that read."""

import fcntl
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from threading import RLock

from sqlite_utils import Database

from appliance.errors import ScopesideError
from appliance.store import soundness
from appliance.store.data_folder import DataFolder
from appliance.store.images import UNFINISHED, sync
from appliance.store.schema import migrate
from appliance.store.soundness import UnusableDataError

STORAGE_ERRORS = (OSError, sqlite3.Error)
_LOG_KEPT_BYTES = 16_000_000


@contextmanager
def reading(folder: DataFolder) -> Iterator[Database]:
    """One unchanging view of the database. Any thread or process may have one while the daemon writes.

    That of an earlier release is left as it is, and read from an upgraded temporary copy.
    """
    with reading_as_stored(folder) as db:
        if soundness.is_current(db, folder):
            yield db
            return
        with closing(sqlite3.connect("")) as connection:
            db.conn.backup(connection)
            copy = Database(connection, execute_plugins=False)
            migrate(copy)
            yield copy


@contextmanager
def reading_as_stored(folder: DataFolder) -> Iterator[Database]:
    """As `reading`, in the format of whichever release wrote it."""
    with soundness.explaining_damage(folder), ExitStack() as stack:
        try:
            if not soundness.has_database(folder):
                raise UnusableDataError(f"{folder.root} holds no results; name the data folder with --data")
            db = stack.enter_context(read_only(folder.database))
            db.execute("begin")
            db.execute("select count(*) from sqlite_schema").fetchall()
        except (PermissionError, sqlite3.OperationalError) as error:
            raise _unusable(folder, error) from None
        yield db


@contextmanager
def read_only(path: Path) -> Iterator[Database]:
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as connection:
        yield Database(connection, execute_plugins=False)


@contextmanager
def new_database(path: Path) -> Iterator[Database]:
    """It appears at `path` whole and on the disk, or not at all."""
    unfinished = Path(f"{path}.{UNFINISHED}")
    unfinished.unlink(missing_ok=True)
    try:
        unfinished.touch(0o600)
        with closing(sqlite3.connect(unfinished)) as connection:
            connection.execute("pragma journal_mode = memory")
            yield Database(connection, execute_plugins=False)
        sync(unfinished)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
    sync(path.parent)


def copy_database(db: Database, path: Path) -> None:
    """As one file that needs no side files, so that it can be read on a disk that cannot be written."""
    with new_database(path) as copy:
        copy.execute("pragma locking_mode = exclusive")  # the copy begins in WAL mode, and shares have no -shm
        db.conn.backup(copy.conn)
        copy.execute("pragma schema_version").fetchall()
        copy.execute("pragma journal_mode = delete").fetchall()


@contextmanager
def holding(folder: DataFolder) -> Iterator[None]:
    """Keeps other daemons out of the folder. The kernel frees it if we are killed."""
    with folder.lock.open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ScopesideError(
                f"another Scopeside is using {folder.root}; stop it, or choose another --data"
            ) from None
        yield


@contextmanager
def open_writer(folder: DataFolder) -> Iterator["Writer"]:
    """Creates or upgrades the folder, and holds it against other daemons."""
    with ExitStack() as stack:
        try:
            soundness.has_database(folder)  # so that not even a lock is put into a backup
            folder.create()
            stack.enter_context(holding(folder))
            with soundness.explaining_damage(folder):
                db = stack.enter_context(_writable(folder))
        except UnusableDataError:
            raise
        except STORAGE_ERRORS as error:
            raise _unusable(folder, error) from None
        yield Writer(folder, db)


@contextmanager
def _writable(folder: DataFolder) -> Iterator[Database]:
    """Writes nothing to a database that is up to date, so that it opens on a full disk."""
    if not soundness.has_database(folder):
        _create(folder)
    if Path(f"{folder.database}-journal").exists():  # killed while it turned to WAL mode; only a writer can undo that
        with closing(sqlite3.connect(folder.database)) as connection:
            connection.execute("pragma schema_version")
    # The last connection to close removes SQLite's side files, unless it only reads. A full disk has no room for new
    # ones, and nothing can be read without them.
    with read_only(folder.database) as last_to_close:
        is_current = soundness.is_current(last_to_close, folder)
        if soundness.is_checked_at_start(folder):
            soundness.check_pages(last_to_close, folder)
        folder.images.mkdir(0o700, exist_ok=True)
        (folder.images / UNFINISHED).unlink(missing_ok=True)
        with closing(sqlite3.connect(folder.database, check_same_thread=False)) as connection:
            db = Database(connection, execute_plugins=False)
            db.enable_wal()
            db.execute("pragma synchronous = full")
            db.execute("pragma secure_delete = on")
            db.execute(f"pragma journal_size_limit = {_LOG_KEPT_BYTES}")
            if not is_current:
                folder.make_private()
                copy_database(db, folder.before_upgrade)
                migrate(db)
            db.execute("pragma foreign_keys = on")
            soundness.is_current(last_to_close, folder)  # it joins the log by reading
            try:
                yield db
            finally:
                with suppress(sqlite3.Error):  # the log keeps what does not fit
                    db.execute("pragma busy_timeout = 200")
                    db.execute("pragma wal_checkpoint(truncate)")


def _create(folder: DataFolder) -> None:
    folder.images.mkdir(0o700, exist_ok=True)
    folder.make_private()
    with new_database(folder.database) as db:
        migrate(db)
        db.enable_wal()
    with suppress(PermissionError):  # it may be entered and not read
        sync(folder.root.absolute().parent)


def _unusable(folder: DataFolder, error: Exception) -> UnusableDataError:
    cause = getattr(error, "strerror", None) or error
    return UnusableDataError(
        f"{folder.root} cannot be used as the data folder: {cause}. Nothing was deleted. "
        "See that its disk has room, and that this user owns the folder"
    )


class Writer:
    """Safe to share between threads. `revision` changes with every write, and differs between runs."""

    def __init__(self, folder: DataFolder, db: Database) -> None:
        self.folder = folder
        self._db = db
        self._lock = RLock()
        self._file = folder.database.stat()
        self.damage: str | None = None
        self.revision = time.time_ns() // 1000

    def fault(self) -> str | None:
        """Why nothing may be written. SQLite would go on writing to a file that was removed, and all would be lost."""
        with suppress(FileNotFoundError):
            if os.path.samestat(self._file, self.folder.database.stat()):
                return self.damage
        return f"{self.folder.database} was removed or replaced while in use; put it back, and start Scopeside again"

    @contextmanager
    def alone(self) -> Iterator[Database]:
        """Keeps other threads out without a transaction, for what cannot run inside one."""
        with self._lock:
            yield self._db

    @contextmanager
    def transaction(self) -> Iterator[Database]:
        with self._lock:
            if fault := self.fault():
                raise UnusableDataError(fault)
            with self._db.atomic():
                yield self._db
            self.revision += 1
