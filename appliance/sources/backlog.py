"""What a folder's source remembers: the files that were taken, and the oldest of those that wait."""

import heapq
import time
from collections.abc import Mapping
from dataclasses import dataclass

from appliance.sources.arrival import Stamp, WatchedFile, path_key

MAX_PENDING = 10_000  # the newer ones wait in the folder for a later scan


@dataclass(slots=True)
class Pending:
    """`is_unreadable`: it has had its refusal, and is tried again when `due`."""

    stamp: Stamp
    unchanged_since: float
    due: float
    is_unreadable: bool = False


class Backlog:
    """`beyond` counts the sightings of files that there was no room for.

    `renumbered` gathers taken files that differ only in their inode, as after a remount.
    """

    def __init__(self, taken: Mapping[bytes, Stamp]) -> None:
        self._taken = {key: _digest(stamp) for key, stamp in taken.items()}
        self.pending: dict[str, Pending] = {}
        self.renumbered: list[WatchedFile] = []
        self.beyond = 0
        self._newest_kept: tuple[int, str] | None = None
        self._trim_at = 2 * MAX_PENDING

    def has_seen(self, path: str) -> bool:
        return path in self.pending or path_key(path) in self._taken

    def notice(self, path: str, stamp: Stamp | None, wait_s: float) -> None:
        """Starts or restarts the wait for a new or changed file."""
        pending = self.pending.get(path)
        if stamp is None or self._was_taken(path, stamp):
            self.pending.pop(path, None)
        elif pending and pending.stamp.is_like(stamp):
            pending.stamp = stamp
        elif not pending and self._newest_kept and (stamp.modified_ns, path) > self._newest_kept:
            self.beyond += 1
        else:
            now = time.monotonic()
            self.pending[path] = Pending(stamp, now, now + wait_s)
            if len(self.pending) > self._trim_at:
                self._keep_oldest()

    def oldest_due(self, most: int) -> list[str]:
        now = time.monotonic()
        due = ((each.stamp.modified_ns, path) for path, each in self.pending.items() if each.due <= now)
        return [path for _, path in heapq.nsmallest(most, due)]

    def note_taken(self, path: str) -> None:
        self._taken[path_key(path)] = _digest(self.pending.pop(path).stamp)

    def make_room(self) -> bool:
        """Whether files were passed over that there is room for now. A scan must then follow."""
        if not self._newest_kept or len(self._untried()) >= MAX_PENDING / 2:
            return False
        self._newest_kept, self.beyond = None, 0
        return True

    def _untried(self) -> list[tuple[int, str]]:
        return [(each.stamp.modified_ns, path) for path, each in self.pending.items() if not each.is_unreadable]

    def _keep_oldest(self) -> None:
        untried = sorted(self._untried())
        for _, path in untried[MAX_PENDING:]:
            del self.pending[path]
            self._newest_kept, self.beyond = untried[MAX_PENDING - 1], self.beyond + 1
        self._trim_at = len(self.pending) + MAX_PENDING

    def _was_taken(self, path: str, stamp: Stamp) -> bool:
        key, digest = path_key(path), _digest(stamp)
        if (taken := self._taken.get(key)) is None or taken >> 32 != digest >> 32:
            return False
        if taken != digest:
            self._taken[key] = digest
            self.renumbered.append(WatchedFile(path, stamp))
        return True


def _digest(stamp: Stamp) -> int:
    """A fifth of the stamp's memory. The low 32 bits stand for the inode."""
    return hash(stamp[1:]) << 32 | hash(stamp.inode) & 0xFFFFFFFF
