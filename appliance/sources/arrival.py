"""What every source hands over, and what the daemon asks of a source."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from threading import Event
from typing import Literal, NamedTuple, Protocol, Self

from appliance.config.folder import Folder
from appliance.sources.mounts import Mount
from appliance.sources.pulse import Pulse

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

    @property
    def saved_at(self) -> datetime:
        """For a file without a date, when it came here."""
        modified = datetime.fromtimestamp(self.modified_ns / 1e9, UTC)
        return modified if 1970 < modified.year < 2100 else datetime.fromtimestamp(self.changed_ns / 1e9, UTC)

    def is_like(self, other: "Stamp | None") -> bool:
        """Some shares number their files anew at any time."""
        return other is not None and self[1:] == other[1:]


class WatchedFile(NamedTuple):
    """A known inode under a new name is a renamed file, unless it `is_link` or came from a neighbouring folder."""

    path: str
    stamp: Stamp
    is_link: bool = False
    has_neighbours: bool = False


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
    `origin` names the camera or the watched folder, and `folder` has that folder's settings.
    """

    source: SourceKind
    name: str
    read: Callable[[], bytes]
    file: WatchedFile | None = None
    may_grow: bool = False
    sample: NamedSample | None = None
    origin: str = ""
    folder: Folder | None = None


@dataclass(frozen=True)
class SourceStatus:
    kind: SourceKind
    name: str
    state: Literal["running", "missing", "paused"]
    waiting: int = 0
    problem: str | None = None


class Taker(Protocol):
    """What a source asks of the daemon. `mount` is where its folder lay when last seen, in an earlier run too."""

    mount: Mount | None

    def take(self, arrivals: Iterable[Arrival]) -> Iterator[tuple[WatchedFile, bool]]:
        """Tells of each in turn whether it was taken, or is unfinished. Those that it does not tell of still wait."""

    def note_mount(self, mount: Mount) -> None: ...

    def renumber(self, files: Sequence[WatchedFile]) -> None:
        """These were taken under other inode numbers."""


class Source(Protocol):
    name: str
    folder: Folder
    pulse: Pulse

    def run(self, taker: Taker, stop: Event) -> None:
        """Offer arrivals until `stop`. If it raises, it may be called again and loses nothing."""

    def status(self) -> SourceStatus:
        """Never waits."""
