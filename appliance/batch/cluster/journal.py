"""What a run has finished, so that the same command can go on after an interruption."""

import hashlib
import json
import os
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import Any

from appliance.batch.outcome import Outcome, Picture
from appliance.errors import RefusalError, ScopesideError
from appliance.imaging.files import printable
from appliance.imaging.whole_slide.formats import slide_files
from appliance.pipeline import Result


class Journal:
    """One file, named for the `conditions`: all that decides the results but the images. Safe to share."""

    def __init__(self, folder: Path, conditions: object) -> None:
        self._path = folder / f".scopeside-resume-{_digest(repr(conditions).encode())[:32]}.db"
        self._lock = Lock()
        with self._explaining():
            self._db = sqlite3.connect(self._path, timeout=1, isolation_level=None, check_same_thread=False)
            # With the exclusive lock a write-ahead log needs no shared memory, and so works on a network share.
            self._db.executescript(
                "pragma locking_mode = exclusive; pragma journal_mode = wal; pragma synchronous = normal;"
                "create table if not exists done (key text primary key, value blob not null)"
            )
            self.is_resumed = bool(self._db.execute("select 1 from done limit 1").fetchone())

    def recall(self, key: str) -> Any:
        with self._lock, self._explaining():
            row = self._db.execute("select value from done where key = ?", [key]).fetchone()
        return row and json.loads(zlib.decompress(row[0]))

    def note(self, key: str, value: object) -> None:
        packed = zlib.compress(json.dumps(value).encode(), 1)
        with self._lock, self._explaining():
            self._db.execute("insert or replace into done values (?, ?)", [key, packed])

    def recall_pages(self, stamp: str | None, first: int) -> Iterator[Outcome]:
        """Up to the first that is unknown, or whose pictures are no longer as they were written."""
        while stamp and (known := self.recall(f"{stamp} page {first}")):
            pictures = []
            for kind, suffix, path, sha256 in known["pictures"]:
                try:
                    pictures.append(Picture(kind, suffix, Path(path).read_bytes(), Path(path).name))
                except OSError:
                    return
                if _digest(pictures[-1].content) != sha256:
                    return
            yield Outcome(Result.from_record(known["result"]), tuple(pictures))
            first += 1

    def note_page(self, outcome: Outcome, written: Mapping[str, Path]) -> None:
        pictures = [
            (each.kind, each.suffix, str(written[each.kind].absolute()), _digest(each.content))
            for each in outcome.pictures
        ]
        known = {"result": outcome.result.to_record(), "pictures": pictures}
        self.note(f"{outcome.stamp} page {outcome.result.page}", known)

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def remove(self) -> None:
        self.close()
        self._path.unlink(missing_ok=True)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorname", None) == "SQLITE_BUSY":
                raise ScopesideError("the same run is going on already") from None
            raise ScopesideError(f"the run's progress cannot be kept in {printable(self._path)}: {error}") from None


def stamp_of(path: Path) -> str | None:
    """It changes whenever the file does, even where the time of modification is set back."""
    with suppress(OSError, RefusalError):
        stats = [(each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in map(os.stat, slide_files(path))]
        return _digest(repr((path.absolute(), path.resolve(), stats)).encode())
    return None


def cache_folder() -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "scopeside"
    folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
