"""Looks after the data folder while the daemon runs: its disk's room, the database's health, and retention."""

import logging
import time
from threading import Event, Lock, Thread

from appliance.config.storage import Storage
from appliance.daemon.bench import Bench
from appliance.store import ages, erasing, retention, soundness
from appliance.store.database import STORAGE_ERRORS, Writer, reading
from appliance.store.room import Room
from appliance.store.soundness import DamagedDataError, UnusableDataError

ROUND_S = 600

log = logging.getLogger(__name__)


class Housekeeper:
    def __init__(self, bench: Bench, writer: Writer, storage: Storage) -> None:
        self._writer, self._storage = writer, storage
        self._stop, self._in_round = Event(), Lock()
        self._counted_at: float | None = None
        self._thread = Thread(target=self._work, name="housekeeping", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Waits for a round, but not for the check of the database, which only reads and cannot be interrupted."""
        self._stop.set()
        with self._in_round:
            pass

    def room(self) -> Room:
        return Room.of(self._writer.folder.images, self._storage)

    def check_room(self) -> None:
        """Raises `OSError` while the disk is too full for new pictures, or the database must not be written."""
        if fault := self._writer.fault():
            raise UnusableDataError(fault)
        if self.room().is_full:
            raise OSError("the disk is full")

    def problem(self) -> str | None:
        """A filling or full disk, or a lost or damaged database, in words."""
        try:
            fault = self._writer.fault()
            return f"Nothing can be stored: {fault}." if fault else self.room().problem
        except OSError as error:
            return f"The data folder cannot be reached: {error.strerror}."

    def do_round(self) -> None:
        with self._in_round:
            if self._stop.is_set():
                return
            moment = time.monotonic()
            with self._writer.alone() as db, db.atomic():  # no transaction of the writer's, as no page has to follow
                ages.count_time(db, time.time(), None if self._counted_at is None else moment - self._counted_at)
            self._counted_at = moment
            if self._storage.keep_days:
                self._remove_old(self._storage.keep_days)

    def _work(self) -> None:
        self._check_database()
        while not self._stop.is_set() and not self._writer.damage:
            try:
                self.do_round()
            except STORAGE_ERRORS as error:
                log.warning("housekeeping is put off: %s", error)
            self._stop.wait(ROUND_S)

    def _check_database(self) -> None:
        folder = self._writer.folder
        try:
            if not soundness.is_checked_at_start(folder):
                with reading(folder) as db:
                    soundness.check_pages(db, folder)
        except DamagedDataError as damage:
            log.error("%s", damage)
            self._writer.damage = str(damage)
        except STORAGE_ERRORS as error:
            log.warning("the database could not be checked: %s", error)

    def _remove_old(self, keep_days: int) -> None:
        removed = []
        for deletion in retention.remove_old(self._writer, keep_days):
            removed.append(deletion)
            if self._stop.is_set():
                break
        if removed:
            samples, fields = sum(each.sample_id is not None for each in removed), sum(each.fields for each in removed)
            log.warning("retention removed %d samples and %d fields older than %d days", samples, fields, keep_days)
            erasing.drop_old_copies(self._writer)
