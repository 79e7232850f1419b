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
    events.FileAttribEvent,
    events.FileClosedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.EventsLostEvent,
]

log = logging.getLogger(__name__)


class FolderEvents(events.FileSystemEventHandler):
    """Without a `root`, as on a share, it hears nothing."""

    def __init__(self, root: Path | None) -> None:
        self.is_listening = False
        self._lock = Lock()
        self._files: set[str] = set()
        self._folders: set[str] = set()
        self._open_for_writing: set[str] = set()
        self._is_lost = False
        self._observer = Observer()
        self._observer.start()
        try:
            if root:
                self._observer.schedule(self, str(root), recursive=True, event_filter=WANTED)
                self.is_listening = True
        except OSError as error:
            log.warning("%s is only scanned, because it cannot be watched: %s", root, error)

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()

    def drain(self) -> tuple[set[str], set[str], bool]:
        """The files touched and the folders that appeared since the last call, and whether hints were lost."""
        with self._lock:
            hints = self._files, self._folders, self._is_lost
            self._files, self._folders, self._is_lost = set(), set(), False
        return hints

    def is_open_for_writing(self, path: str) -> bool:
        """Known only of writers on this machine."""
        return path in self._open_for_writing

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        source, destination = os.fsdecode(event.src_path), os.fsdecode(event.dest_path)
        with self._lock:
            is_lost = isinstance(event, events.EventsLostEvent)
            if is_lost or len(self._open_for_writing) >= MAX_HINTS:
                self._open_for_writing.clear()
            if is_lost or len(self._files) + len(self._folders) >= MAX_HINTS:
                self._is_lost = True
            else:
                (self._folders if event.is_directory else self._files).add(destination or source)
            if event.event_type == events.EVENT_TYPE_MODIFIED:
                self._open_for_writing.add(source)
            elif event.event_type in (events.EVENT_TYPE_CLOSED, events.EVENT_TYPE_DELETED):
                self._open_for_writing.discard(source)
            elif destination and source in self._open_for_writing:
                self._open_for_writing.remove(source)
                self._open_for_writing.add(destination)
