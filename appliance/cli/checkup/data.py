"""The data folder: its disk, its database, and whether a daemon is using it."""

import fcntl
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from shlex import quote

from sqlite_utils import Database

from appliance.cli.checkup.finding import Finding, Findings, user_name
from appliance.cli.checkup.folders import check_access
from appliance.config.storage import Storage
from appliance.sources.mounts import mount_of
from appliance.store import alerts, soundness
from appliance.store.data_folder import DataFolder
from appliance.store.database import reading, reading_as_stored
from appliance.store.room import Room
from appliance.store.schema import migrate


def is_in_use(folder: DataFolder) -> bool:
    with suppress(OSError), folder.lock.open("rb") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def check_data_folder(folder: DataFolder) -> Findings:
    access = check_access("data", folder.root, writes=True)
    if access.status != "ok" and os.access(folder.root, os.F_OK) and folder.root.is_dir():
        owner = folder.root.stat().st_uid
        if owner != os.geteuid():  # it is private, so opening it up would be poor advice
            giving = f"sudo chown -R {user_name()}: {quote(str(folder.root))}"
            access = replace(access, advice=f"Run this as {user_name(owner)}, or if the daemon runs as you: {giving}")
    yield access
    if access.status != "ok":
        return
    if mount_of(folder.root.resolve()).is_share:
        message = f"{folder.root} is on a share, where SQLite is not safe"
        yield Finding("warning", "data", message, "Keep it on a local disk, and back it up to the share.")
    if not folder.root.exists():
        return
    owner = folder.root.stat().st_uid
    if os.geteuid() == 0 != owner:
        message = f"the data folder is {user_name(owner)}'s, and root is let in everywhere"
        yield Finding("warning", "permissions", message, f"Run this again after: sudo -u {user_name(owner)}")
    for path in (*folder.database_files, folder.images, folder.taught, folder.lock):
        if path.exists() and not os.access(path, os.R_OK | os.W_OK):
            advice = f"Run: sudo chown -R {user_name()}: {quote(str(folder.root))}"
            yield Finding("problem", "permissions", f"{user_name()} may not write {path}", advice)
            return


def check_disk(folder: DataFolder, storage: Storage) -> Findings:
    path = folder.images.absolute()
    room = Room.of(next(each for each in (path, *path.parents) if os.access(each, os.F_OK)), storage)
    if room.problem:
        advice = "Make room on that disk, delete old samples, or set keep_days under [storage]."
        yield Finding("problem" if room.is_full else "warning", "disk", room.problem, advice)
    else:
        yield Finding("ok", "disk", f"{room.free / 1e9:,.1f} GB are free")


@contextmanager
def _as_stored(folder: DataFolder) -> Iterator[Database]:
    """Even a reader writes to SQLite's side files, so a database at rest is read without them."""
    log = Path(f"{folder.database}-wal")
    if is_in_use(folder) or (log.exists() and log.stat().st_size):
        with reading_as_stored(folder) as db:
            yield db
        return
    address = f"{folder.database.absolute().as_uri()}?immutable=1"
    with soundness.explaining_damage(folder), closing(sqlite3.connect(address, uri=True)) as connection:
        yield Database(connection, execute_plugins=False)


@contextmanager
def empty_database() -> Iterator[Database]:
    with closing(sqlite3.connect(":memory:")) as connection:
        migrate(db := Database(connection, execute_plugins=False))
        yield db


@contextmanager
def as_the_daemon_sees(folder: DataFolder) -> Iterator[Database]:
    """The database, checked, and in this release's format. An empty one stands for a new folder's."""
    if not soundness.has_database(folder):
        with empty_database() as db:
            yield db
        return
    with _as_stored(folder) as db:
        is_current = soundness.is_current(db, folder)
        soundness.check_pages(db, folder)
        if is_current:
            yield db
            return
    with reading(folder) as db:
        yield db


def check_daemon(folder: DataFolder, db: Database) -> Findings:
    yield Finding("ok", "database", "it is sound" if folder.database.exists() else "it is made at the first start")
    if is_in_use(folder):
        yield Finding("ok", "daemon", f"Scopeside is running on {folder.root}")
        for alert in alerts.load(db):
            if not alert.ended_at and alert.kind != "disk":  # the disk is looked at directly
                yield Finding("problem", alert.kind, f"the daemon reports: {alert.message}")
