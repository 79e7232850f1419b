"""Connections to a data folder: one that writes, and any number that read."""

import fcntl
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from threading import RLock

from sqlite_utils import Database

from appliance.errors import ScopesideError
from appliance.store.data_folder import DataFolder
from appliance.store.schema import migrate

STORAGE_ERRORS = (OSError, sqlite3.Error)


@contextmanager
def reading(folder: DataFolder) -> Iterator[Database]:
    """One unchanging view of the database. Any thread or process may have one while the daemon writes."""
    if not folder.database.is_file():
        raise ScopesideError(f"{folder.root} holds no results; name the data folder with --data")
    with closing(sqlite3.connect(f"{folder.database.absolute().as_uri()}?mode=ro", uri=True)) as connection:
        connection.execute("begin")
        yield Database(connection, execute_plugins=False)


@contextmanager
def open_writer(folder: DataFolder) -> Iterator["Writer"]:
    """Creates or upgrades the folder, and holds it against other daemons. The kernel frees it if we are killed."""
    with ExitStack() as stack:
        try:
            folder.images.mkdir(parents=True, exist_ok=True)
            fcntl.flock(stack.enter_context(folder.lock.open("a")), fcntl.LOCK_EX | fcntl.LOCK_NB)
            connection = stack.enter_context(closing(sqlite3.connect(folder.database, check_same_thread=False)))
            db = Database(connection, execute_plugins=False)
            migrate(db)
            db.enable_wal()
            db.execute("pragma foreign_keys = on")
            db.execute("pragma synchronous = full")
            db.execute("pragma secure_delete = on")
        except BlockingIOError:
            raise ScopesideError(
                f"another Scopeside is using {folder.root}; stop it, or choose another --data"
            ) from None
        except OSError as error:
            raise ScopesideError(f"{folder.root} cannot be used as the data folder: {error.strerror}") from None
        except sqlite3.DatabaseError as error:
            raise ScopesideError(f"{folder.database} cannot be used: {error}. Nothing was deleted") from None
        yield Writer(folder, db)


class Writer:
    """Safe to share between threads. `revision` changes with every write, and differs between runs."""

    def __init__(self, folder: DataFolder, db: Database) -> None:
        self.folder = folder
        self._db = db
        self._lock = RLock()
        self.revision = time.time_ns() // 1000

    @contextmanager
    def alone(self) -> Iterator[Database]:
        """Keeps other threads out without a transaction, for what cannot run inside one."""
        with self._lock:
            yield self._db

    @contextmanager
    def transaction(self) -> Iterator[Database]:
        with self._lock:
            with self._db.atomic():
                yield self._db
            self.revision += 1
