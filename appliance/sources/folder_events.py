"""What the kernel tells of a folder. These are hints: a scan finds whatever they miss."""

import logging
import os
from pathlib import Path
from threading import Lock

from watchdog import events
from watchdog.observers import Observer

MAX_HINTS = 10_000
WANTED: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileClosedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.EventsLostEvent,
]

log = logging.getLogger(__name__)


class FolderEvents(events.FileSystemEventHandler):
    def __init__(self, root: Path) -> None:
        self._lock = Lock()
        self._touched: set[str] = set()
        self._open_for_writing: set[str] = set()
        self._scan_wanted = False
        self._observer = Observer()
        self._observer.start()
        try:
            self._observer.schedule(self, str(root), recursive=True, event_filter=WANTED)
        except OSError as error:
            log.warning("%s is only scanned, because it cannot be watched: %s", root, error)

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()

    def drain(self) -> tuple[set[str], bool]:
        """The paths touched since the last call, and whether there is more that only a scan can find."""
        with self._lock:
            hints = self._touched, self._scan_wanted
            self._touched, self._scan_wanted = set(), False
        return hints

    def is_open_for_writing(self, path: str) -> bool:
        """Known only of writers on this machine."""
        return path in self._open_for_writing

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        source, destination = os.fsdecode(event.src_path), os.fsdecode(event.dest_path)
        with self._lock:
            if isinstance(event, events.EventsLostEvent) or len(self._open_for_writing) >= MAX_HINTS:
                self._open_for_writing.clear()
            if event.is_directory or len(self._touched) >= MAX_HINTS:
                self._scan_wanted = True
            else:
                self._touched.add(destination or source)
            if event.event_type == events.EVENT_TYPE_MODIFIED:
                self._open_for_writing.add(source)
            elif event.event_type in (events.EVENT_TYPE_CLOSED, events.EVENT_TYPE_DELETED):
                self._open_for_writing.discard(source)
            elif destination and source in self._open_for_writing:
                self._open_for_writing.remove(source)
                self._open_for_writing.add(destination)
