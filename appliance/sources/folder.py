"""A watched folder: offers each image file once it is whole. The folder itself is the queue."""

import heapq
import logging
import os
import stat
import time
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from threading import Event

from appliance.errors import RefusalError
from appliance.imaging.files import is_ignored, printable, read_content
from appliance.imaging.limits import MOST_BYTES
from appliance.imaging.whole_slide import mirax
from appliance.imaging.whole_slide.formats import SCANNER_SUFFIXES, TIFF_SUFFIXES
from appliance.pipeline.pages import check_is_picture
from appliance.sources.arrival import Arrival, SourceStatus, Stamp, UnfinishedError, WatchedFile, path_key
from appliance.sources.folder_events import FolderEvents
from appliance.sources.naming import SamplePattern
from appliance.sources.partial_files import has_blank_end

# Only these names are taken, so a file under a temporary name such as a.jpg.filepart waits for its own.
IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".webp", *SCANNER_SUFFIXES, *TIFF_SUFFIXES)
TICK_S = 0.1
MAX_PENDING = 10_000  # the rest wait in the folder for a later scan
FILES_PER_TURN = 25
MIN_SCAN_INTERVAL_S = 0.5
REST_PER_SCAN = 100  # scanning takes at most a hundredth of the time, however large the folder

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Patience:
    """Seconds that a file must stay unchanged before it is taken, by what is known of it."""

    settled: float = 0.4
    undecodable: float = 3
    blank_end: float = 30
    open_for_writing: float = 120
    unreadable: float = 30  # between tries: a share's lock goes away without changing the file


@dataclass
class Pending:
    stamp: Stamp
    unchanged_since: float
    due: float


class FolderSource:
    """`taken` holds the files of earlier runs, by `path_key`; nothing under `ignored` is looked at."""

    def __init__(
        self,
        root: Path,
        taken: Mapping[bytes, Stamp],
        ignored: Path,
        patience: Patience | None = None,
        pattern: SamplePattern | None = None,
    ) -> None:
        self._root = root.resolve()
        self._ignored = f"{ignored.resolve()}/"
        self._taken = dict(taken)
        self._patience = patience or Patience()
        self._pattern = pattern or SamplePattern()
        self._pending: dict[str, Pending] = {}
        self._overflowed = False
        self._problem: str | None = None

    def status(self) -> SourceStatus:
        name = printable(self._root)
        if self._identity() is None:
            problem = f"The watched folder {name} is missing. Its images are taken as soon as it is back."
            return SourceStatus("folder", name, "missing", problem=problem)
        return SourceStatus("folder", name, "running", len(self._pending), self._problem)

    def run(self, take: Callable[[Arrival], None], stop: Event) -> None:
        while not stop.is_set():
            if identity := self._identity():
                self._watch(identity, take, stop)
                continue
            log.warning("%s is missing; waiting for it", self._root)
            while not self._identity() and not stop.wait(MIN_SCAN_INTERVAL_S):
                pass

    def _identity(self) -> tuple[int, int] | None:
        with suppress(OSError):
            found = self._root.stat()
            if stat.S_ISDIR(found.st_mode):
                return found.st_dev, found.st_ino
        return None

    def _watch(self, identity: tuple[int, int], take: Callable[[Arrival], None], stop: Event) -> None:
        """Until the folder is removed or replaced, which the kernel does not report."""
        next_scan = 0.0
        with closing(FolderEvents(self._root)) as events:
            while not stop.is_set() and self._identity() == identity:
                touched, scan_wanted = events.drain()
                for path in touched:
                    self._notice(path)
                room_again = self._overflowed and not self._pending
                if scan_wanted or room_again or time.monotonic() >= next_scan:
                    started = time.thread_time()
                    self._scan()
                    rest = max(MIN_SCAN_INTERVAL_S, REST_PER_SCAN * (time.thread_time() - started))
                    next_scan = time.monotonic() + rest
                due = self._oldest_due()
                for path in due:
                    if not stop.is_set():
                        self._consider(path, events, take)
                if len(due) < FILES_PER_TURN:
                    stop.wait(TICK_S)

    def _scan(self) -> None:
        errors: list[OSError] = []
        for folder, subfolders, names in os.walk(self._root, onerror=errors.append):
            subfolders[:] = [name for name in subfolders if self._is_wanted(f"{folder}/{name}/")]
            for name in names:
                self._notice(f"{folder}/{name}")
        self._overflowed = len(self._pending) >= MAX_PENDING
        denied = [error for error in errors if not isinstance(error, FileNotFoundError)]
        self._problem = f"Cannot list {printable(denied[0].filename)}: {denied[0].strerror}." if denied else None

    def _is_wanted(self, path: str) -> bool:
        hidden = any(map(is_ignored, path.removeprefix(str(self._root)).split("/")))
        return not hidden and not path.startswith(self._ignored)

    def _notice(self, path: str) -> None:
        """Start or restart the wait for a new or changed file."""
        if not path.lower().endswith(IMAGE_SUFFIXES) or not self._is_wanted(path):
            return
        stamp = stamp_of(path)
        pending = self._pending.get(path)
        if stamp is None or stamp == self._taken.get(path_key(path)):
            self._pending.pop(path, None)
        elif (pending and pending.stamp != stamp) or (not pending and len(self._pending) < MAX_PENDING):
            now = time.monotonic()
            self._pending[path] = Pending(stamp, now, now + self._patience.settled)

    def _oldest_due(self) -> list[str]:
        now = time.monotonic()
        due = ((pending.stamp.modified_ns, path) for path, pending in self._pending.items() if pending.due <= now)
        return [path for _, path in heapq.nsmallest(FILES_PER_TURN, due)]

    def _consider(self, path: str, events: FolderEvents, take: Callable[[Arrival], None]) -> None:
        self._notice(path)
        pending, now = self._pending.get(path), time.monotonic()
        if pending is None or pending.due > now:
            return
        if self._is_part_of_slide(path):
            self._taken[path_key(path)] = self._pending.pop(path).stamp
            return
        quiet = now - pending.unchanged_since
        if self._seems_unfinished(path, quiet, events):
            pending.due = now + self._patience.settled
            return
        file = WatchedFile(path, pending.stamp)
        name = printable(Path(path).relative_to(self._root))
        sample = self._pattern.sample_of(name, datetime.fromtimestamp(file.stamp.modified_ns / 1e9, UTC))
        try:
            take(Arrival("folder", name, partial(self._read, file), file, quiet < self._patience.undecodable, sample))
        except UnfinishedError:
            pending.due = max(pending.unchanged_since + self._patience.undecodable, now + self._patience.settled)
            return
        if pending.due <= now:  # else it could not be read, and has a date for its next try
            self._taken[path_key(path)] = self._pending.pop(path).stamp

    def _is_part_of_slide(self, path: str) -> bool:
        return any(mirax.is_slide_folder(each) for each in Path(path).parents if self._root in each.parents)

    def _seems_unfinished(self, path: str, quiet: float, events: FolderEvents) -> bool:
        if quiet < self._patience.open_for_writing and _is_being_written(Path(path), events):
            return True
        with suppress(OSError):  # reading it in full will name the cause
            return quiet < self._patience.blank_end and has_blank_end(Path(path))
        return False

    def _read(self, file: WatchedFile) -> bytes:
        check_is_picture(Path(file.path))
        try:
            content = read_content(Path(file.path))
        except RefusalError:
            check_unchanged(file)
            if 0 < file.stamp.size <= MOST_BYTES:  # so the cause is not in the file, and may pass
                self._pending[file.path].due = time.monotonic() + self._patience.unreadable
            raise
        check_unchanged(file)
        return content


def _is_being_written(path: Path, events: FolderEvents) -> bool:
    if not mirax.is_mirax(path):
        return events.is_open_for_writing(str(path))
    is_open = any(events.is_open_for_writing(str(each)) for each in (path, *mirax.files_of(path)))
    return is_open or mirax.missing_file(path) is not None


def check_unchanged(file: WatchedFile) -> None:
    if stamp_of(file.path) != file.stamp:
        raise UnfinishedError


def stamp_of(path: str) -> Stamp | None:
    """None for what is gone or no plain file: opening a named pipe would block for ever.

    An MRXS file's stamp stands for its folder too.
    """
    try:
        found = os.stat(path)  # noqa: PTH116 - a Path for every file doubles the cost of a scan
    except OSError:
        return None
    if not stat.S_ISREG(found.st_mode):
        return None
    stamp = Stamp.of(found)
    for file in mirax.files_of(Path(path)) if path.lower().endswith(mirax.SUFFIX) else ():
        if part := stamp_of(str(file)):
            stamp = stamp._replace(size=stamp.size + part.size, changed_ns=max(stamp.changed_ns, part.changed_ns))
    return stamp
