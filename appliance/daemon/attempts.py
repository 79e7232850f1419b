"""Counts how often the daemon died over a watched file, so that one which kills it is not tried for ever.

A kill or a power cut looks the same as a crash. So a suspect is tried while no other is, and its last tries are made
only in a run that has already lasted a while: a daemon that dies whatever it does convicts no file.
"""

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path
from threading import Lock

from appliance.sources.arrival import WatchedFile

TRIES_AT_ONCE = 3
MOST_TRIES = 6
PROBATION_S = 3
KEPT_S = 30 * 86_400


class Attempts:
    """A mark is a file with a byte for each try that never ended. It is not synced: a power cut is no file's fault."""

    def __init__(self, folder: Path) -> None:
        self.one_suspect = Lock()
        self._folder = folder
        self._started = time.monotonic()
        self._open: dict[WatchedFile, int] = {}
        for mark in folder.glob("*"):
            with suppress(OSError):
                if mark.stat().st_mtime < time.time() - KEPT_S:
                    mark.unlink()

    def deaths(self, file: WatchedFile) -> int:
        try:
            return self._mark(file).stat().st_size
        except FileNotFoundError:
            return 0

    def must_wait(self, deaths: int) -> bool:
        return TRIES_AT_ONCE <= deaths < MOST_TRIES and time.monotonic() < self._started + PROBATION_S

    def begin(self, file: WatchedFile, deaths: int) -> None:
        self._folder.mkdir(exist_ok=True)
        self._open[file] = deaths
        self._mark(file).write_bytes(bytes(deaths + 1))

    def end(self, file: WatchedFile) -> None:
        """The daemon outlived it."""
        if self._open.pop(file, None) is not None:
            self._mark(file).unlink(missing_ok=True)

    def withdraw(self) -> None:
        """The tries that a stop cuts short prove nothing."""
        for file, deaths in self._open.copy().items():
            with suppress(OSError):
                os.truncate(self._mark(file), deaths)

    def _mark(self, file: WatchedFile) -> Path:
        named = os.fsencode(f"{file.path} {file.stamp.size} {file.stamp.modified_ns}")
        return self._folder / hashlib.sha256(named).hexdigest()
