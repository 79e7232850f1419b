"""What every source hands over, and what the daemon asks of a source."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from threading import Event
from typing import Literal, NamedTuple, Protocol, Self

SourceKind = Literal["camera", "folder", "simulator", "upload"]
LIVE_SOURCES: tuple[SourceKind, ...] = ("camera", "simulator")
Side = Literal[1, 2]


class UnfinishedError(Exception):
    """The file may still be being written. Its source offers it again."""


class Stamp(NamedTuple):
    """Changes whenever a file does. The change time catches a copy that keeps size and date."""

    inode: str  # text, because a share's inode numbers overflow SQLite's integers
    size: int
    modified_ns: int
    changed_ns: int

    @classmethod
    def of(cls, stat: os.stat_result) -> Self:
        # Windows dates a file without a date to 1601, which overflows too.
        return cls(str(stat.st_ino), stat.st_size, stat.st_mtime_ns % 2**63, stat.st_ctime_ns % 2**63)


class WatchedFile(NamedTuple):
    path: str
    stamp: Stamp


def path_key(path: str) -> bytes:
    """Stands for a path in the database, so that a deleted sample's files are known again without their names."""
    return hashlib.sha256(os.fsencode(path)).digest()


@dataclass(frozen=True)
class NamedSample:
    """The sample that a source says a picture is of. Only pictures with the same `key` belong together."""

    name: str
    key: str
    side: Side | None
    pictured_at: datetime


@dataclass(frozen=True)
class Arrival:
    """An image file's bytes. `read` raises RefusalError if it cannot, UnfinishedError if they changed under it.

    While `may_grow`, bytes that do not decode are no reason yet to refuse the file.
    """

    source: SourceKind
    name: str
    read: Callable[[], bytes]
    file: WatchedFile | None = None
    may_grow: bool = False
    sample: NamedSample | None = None


@dataclass(frozen=True)
class SourceStatus:
    kind: SourceKind
    name: str
    state: Literal["running", "missing", "paused"]
    waiting: int = 0
    problem: str | None = None


class Source(Protocol):
    def run(self, take: Callable[[Arrival], None], stop: Event) -> None:
        """Offer arrivals until `stop`. If `take` raises, `run` may be called again and loses nothing."""

    def status(self) -> SourceStatus: ...
