"""The one connection that writes to a data folder. Each method is one transaction."""

import fcntl
import json
import os
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from threading import RLock
from typing import Any

from sqlite_utils import Database

from appliance.errors import ScopesideError
from appliance.pipeline.result import Json, Result
from appliance.sources.arrival import Arrival, WatchedFile
from appliance.store.data_folder import DataFolder
from appliance.store.images import image_file_for, write_durably
from appliance.store.reader import Capture
from appliance.store.schema import migrate

STORAGE_ERRORS = (OSError, sqlite3.Error)
KEPT_ONCE = ("findings", "given_pixel_size")  # the keys of a record that no later report changes


@dataclass(frozen=True)
class NewResult:
    result: Result
    thumbnail: bytes | None = None
    awaits_settings: bool = False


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
        self._folder = folder
        self._db = db
        self._lock = RLock()
        self.revision = time.time_ns() // 1000

    def add_capture(
        self, arrival: Arrival, content: bytes | None, results: Sequence[NewResult], replaces: Capture | None = None
    ) -> None:
        """The image reaches the disk before the rows that name it, and its file counts as taken with them."""
        image_file = None if content is None else image_file_for(content, arrival.name)
        with self._transaction():
            if image_file and content:
                write_durably(self._folder.images, image_file, content)
            path = arrival.file and os.fsencode(arrival.file.path)
            capture_id = self._insert(
                "captures", taken_at=now(), source=arrival.source, path=path, image_file=image_file
            )
            for new in results:
                self._add_result(capture_id, new)
            if arrival.file:
                self.mark_taken(arrival.file, capture_id, replaces)

    def mark_taken(self, file: WatchedFile, capture_id: int, replaces: Capture | None = None) -> None:
        """`replaces` is a half-written state of the same file: it stays stored, but is no longer listed."""
        with self._transaction():
            self._insert("watched_files", path=os.fsencode(file.path), capture_id=capture_id, **file.stamp._asdict())
            if replaces:
                self._db.execute("update captures set replaced_by = ? where id = ?", [capture_id, replaces.id])

    def add_answer(self, assay: str, settings: Json, made_by: str) -> None:
        with self._transaction():
            self._insert("answers", assay=assay, made_at=now(), made_by=made_by, settings=json.dumps(settings))

    def complete_results(self, results: Mapping[int, Result], made_by: str, reason: str) -> None:
        """Appends to each result, by its id, a report made with the settings that it awaited."""
        with self._transaction():
            for result_id, result in results.items():
                self._add_report(result_id, result, made_by, reason)
                self._db.execute("update results set awaits_settings = 0 where id = ?", [result_id])

    def forget_simulated(self, keep: int) -> None:
        """Deletes all but the newest simulated captures. Real ones are out of its reach."""
        with self._lock:
            with self._transaction():
                deleted = self._db.execute(
                    """delete from captures where id in
                    (select id from captures where source = 'simulator' order by id desc limit -1 offset ?)
                    returning image_file""",
                    [keep],
                ).fetchall()
            for (image_file,) in deleted:
                if not self._db.table("captures").count_where("image_file = ?", [image_file]):
                    (self._folder.images / image_file).unlink(missing_ok=True)

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._lock:
            with self._db.atomic():
                yield
            self.revision += 1

    def _add_result(self, capture_id: int, new: NewResult) -> None:
        record = new.result.to_record()
        result_id = self._insert(
            "results",
            capture_id=capture_id,
            assay=new.result.assay,
            status=new.result.status,
            awaits_settings=new.awaits_settings,
            thumbnail=new.thumbnail,
            findings=json.dumps({key: record[key] for key in KEPT_ONCE}),
        )
        self._add_report(result_id, new.result, made_by="Scopeside", reason="analysed")

    def _add_report(self, result_id: int, result: Result, made_by: str, reason: str) -> None:
        listing = result.to_json()
        objects = listing.pop("objects")
        self._insert(
            "reports",
            result_id=result_id,
            made_at=now(),
            made_by=made_by,
            reason=reason,
            listing=json.dumps(listing),
            objects=json.dumps(objects),
        )

    def _insert(self, table: str, **row: Any) -> int:
        """Only a watched file's row can collide with an older one, which it then replaces."""
        return int(self._db.table(table).insert(row, replace=True).last_rowid or 0)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")
