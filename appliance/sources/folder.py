"""A watched folder: offers each image file once it is whole. The folder itself is the queue."""

import logging
import math
import os
import stat
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from pathlib import Path
from threading import Event
from typing import NamedTuple

from appliance.config.folder import Folder
from appliance.errors import RefusalError
from appliance.imaging.files import printable, read_content
from appliance.imaging.limits import MOST_BYTES
from appliance.imaging.own_masks import is_own_mask
from appliance.imaging.whole_slide import mirax
from appliance.pipeline.pages import check_is_picture
from appliance.sources.arrival import Arrival, NamedSample, SourceStatus, Stamp, Taker, UnfinishedError, WatchedFile
from appliance.sources.backlog import Backlog
from appliance.sources.folder_events import FolderEvents
from appliance.sources.mounts import Mount, lost_mount, mount_of
from appliance.sources.naming import SamplePattern
from appliance.sources.partial_files import has_blank_end
from appliance.sources.pulse import Pulse
from appliance.sources.scanning import SHORTEST_REST_S, Scans
from appliance.sources.tree import Tree

TICK_S = 0.1
FILES_PER_TURN = 200
TURN_S = 4  # after which the folder is looked at again
LONGEST_WAIT_S = 10  # between looks at an unfinished file
REST_PER_SCAN = 200
SLOWEST_BYTES_PER_S = 1e6

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Patience:
    """Seconds that a file must stay unchanged before it is taken, by what is known of it."""

    settled: float = 0.4
    undecodable: float = 3
    blank_end: float = 90
    open_for_writing: float = 120
    unreadable: float = 30  # between tries, at most: a share's lock goes away without changing the file


# Nothing tells here whether another machine still writes, and what it wrote shows late.
ON_A_SHARE = Patience(settled=1.5, undecodable=90)


class _Identity(NamedTuple):
    root: Path
    device: int
    inode: int


class FolderSource:
    """`taken` holds the files of earlier runs, by `path_key`. Nothing under `ignored` is looked at, nor under
    `neighbours`, the other watched folders.

    Only `run` touches the folder, so one that does not answer holds up nothing else.
    """

    def __init__(
        self,
        folder: Path | Folder,
        taken: Mapping[bytes, Stamp],
        ignored: Path,
        patience: Patience | None = None,
        pattern: SamplePattern | None = None,
        neighbours: Sequence[Path] = (),
    ) -> None:
        self.folder = folder if isinstance(folder, Folder) else Folder(path=folder)
        self.name = printable(self.folder.path.absolute())
        self.pulse = Pulse()
        self._left_out, self._has_neighbours = [ignored.resolve(), *neighbours], bool(neighbours)
        self._backlog = Backlog(taken)
        self._given_patience, self._patience = patience, patience or Patience()
        self._pattern = pattern or SamplePattern(self.folder.sample_pattern)
        self._absence: str | None = None
        self._problem: str | None = None

    def status(self) -> SourceStatus:
        if absence := "does not answer" if self.pulse.is_unanswered else self._absence:
            problem = f"The watched folder {self.name} {absence}. Its images are taken as soon as it is back."
            return SourceStatus("folder", self.name, "missing", problem=problem)
        waiting = len(self._backlog.pending) + self._backlog.beyond
        return SourceStatus("folder", self.name, "running", waiting, self._problem)

    def run(self, taker: Taker, stop: Event) -> None:
        while not stop.is_set():
            self.pulse.beat()
            try:
                identity = _identity(self.folder.path)
            except OSError as error:
                is_gone = isinstance(error, FileNotFoundError | NotADirectoryError)
                self._note_absence("is missing" if is_gone else f"cannot be reached ({error.strerror})")
            else:
                tree = Tree(identity.root, self._left_out)
                # What is saved into a bare mount point is taken all the same.
                if (lost := lost_mount(tree.root, taker.mount)) and not any(tree.files()):
                    self._note_absence(f"is missing, because {printable(lost.point)} is not mounted")
                else:
                    self._note_absence(None)
                    self._watch(identity, tree, mount_of(tree.root), taker, stop)
                    continue
            stop.wait(SHORTEST_REST_S)

    def _note_absence(self, absence: str | None) -> None:
        if absence != self._absence:
            log.warning("%s %s", self.name, absence or "is back")
        self._absence = absence

    def _is_still(self, identity: _Identity) -> bool:
        with suppress(OSError):
            found = self.folder.path.stat()
            return (found.st_dev, found.st_ino) == identity[1:]
        return False

    def _watch(self, identity: _Identity, tree: Tree, mount: Mount, taker: Taker, stop: Event) -> None:
        """Until the folder is removed, unmounted or replaced, which the kernel does not report."""
        taker.note_mount(mount)
        is_polled = mount.is_share if self.folder.poll is None else self.folder.poll
        self._patience = self._given_patience or (ON_A_SHARE if mount.is_share else Patience())
        with closing(FolderEvents(None if is_polled else tree.root)) as events:
            whole, changed = Scans(tree.files, REST_PER_SCAN), Scans(tree.files_of_changed_folders, REST_PER_SCAN)
            whole.begin()
            in_order_at = math.inf  # when a scan has shown which files are the oldest, and its last find is due
            while not stop.is_set() and self._is_still(identity):
                self.pulse.beat()
                if self._follow(events, tree) or self._backlog.make_room():
                    whole.begin()
                    in_order_at = math.inf
                if whole.is_under_way or not self._backlog.beyond:
                    whole.advance(self._notice)
                if not (events.is_listening or whole.is_under_way or self._backlog.beyond):
                    changed.advance(self._notice_if_new)
                self._problem = tree.problem
                if not whole.is_under_way:
                    in_order_at = min(in_order_at, time.monotonic() + self._patience.settled)
                if self._backlog.renumbered and not whole.is_under_way:
                    taker.renumber(self._backlog.renumbered)
                    self._backlog.renumbered = []
                is_in_order = time.monotonic() >= in_order_at
                if not (is_in_order and self._offer(tree, events, taker)) and not whole.is_under_way:
                    stop.wait(TICK_S)

    def _follow(self, events: FolderEvents, tree: Tree) -> bool:
        """Whether there is more that only a scan can find."""
        files, folders, is_lost = events.drain()
        for path in filter(tree.wants, files):
            self._notice(path)
        for folder in filter(tree.enters, folders):
            for path in filter(None, tree.files(folder)):
                self._notice(path)
        return is_lost

    def _notice(self, path: str) -> None:
        self._backlog.notice(path, stamp_of(path), self._patience.settled)
        self.pulse.beat()

    def _notice_if_new(self, path: str) -> None:
        if not self._backlog.has_seen(path):
            self._notice(path)

    def _offer(self, tree: Tree, events: FolderEvents, taker: Taker) -> bool:
        """Whether any file was due."""
        due = self._backlog.oldest_due(FILES_PER_TURN)
        for file, is_taken in taker.take(self._arrivals(due, tree.root, events)):
            pending, now = self._backlog.pending[file.path], time.monotonic()
            if not is_taken:
                pending.due = now + max(self._patience.settled, min(now - pending.unchanged_since, LONGEST_WAIT_S))
            elif pending.is_unreadable:
                pending.due = now + min(now - pending.unchanged_since, self._patience.unreadable)
            else:
                self._backlog.note_taken(file.path)
        return bool(due)

    def _arrivals(self, due: list[str], root: Path, events: FolderEvents) -> Iterator[Arrival]:
        ends = time.monotonic() + TURN_S
        for path in takewhile(lambda _: time.monotonic() < ends, due):
            self._notice(path)
            pending, now = self._backlog.pending.get(path), time.monotonic()
            if pending is None or pending.due > now:
                continue
            quiet = now - pending.unchanged_since
            if _is_no_picture(Path(path), root):
                self._backlog.note_taken(path)
            elif quiet < self._patience.open_for_writing and _is_being_written(Path(path), events):
                pending.due = now + self._patience.settled
            elif quiet < self._patience.blank_end and has_blank_end(Path(path)):
                pending.due = now + max(self._patience.settled, min(quiet, LONGEST_WAIT_S))
            else:
                file = WatchedFile(path, pending.stamp, _has_other_names(path), self._has_neighbours)
                name = printable(Path(path).relative_to(root))
                may_grow, sample = quiet < self._patience.undecodable, self._sample_of(name, file.stamp)
                pending.is_unreadable = False
                yield Arrival("folder", name, partial(self._read, file), file, may_grow, sample, self.name, self.folder)

    def _sample_of(self, name: str, stamp: Stamp) -> NamedSample | None:
        sample = self._pattern.sample_of(name, stamp.saved_at)
        return replace(sample, key=f"{self.name}/{sample.key}") if sample and self._has_neighbours else sample

    def _read(self, file: WatchedFile) -> bytes:
        self.pulse.beat(min(file.stamp.size, MOST_BYTES) / SLOWEST_BYTES_PER_S)
        check_is_picture(Path(file.path))
        try:
            content = read_content(Path(file.path))
        except RefusalError:
            check_unchanged(file)
            # Unless the cause is in the file, it may pass.
            self._backlog.pending[file.path].is_unreadable = 0 < file.stamp.size <= MOST_BYTES
            raise
        check_unchanged(file)
        return content


def _identity(path: Path) -> _Identity:
    os.scandir(path).close()  # which also wakes an automount
    found = path.stat()
    return _Identity(path.resolve(), found.st_dev, found.st_ino)


def _is_no_picture(path: Path, root: Path) -> bool:
    return is_own_mask(path) or any(mirax.is_slide_folder(each) for each in path.parents if root in each.parents)


def _has_other_names(path: str) -> bool:
    with suppress(OSError):
        found = os.lstat(path)
        return found.st_nlink > 1 or stat.S_ISLNK(found.st_mode)
    return False


def _is_being_written(path: Path, events: FolderEvents) -> bool:
    if not mirax.is_mirax(path):
        return events.is_open_for_writing(str(path))
    is_open = any(events.is_open_for_writing(str(each)) for each in (path, *mirax.files_of(path)))
    return is_open or mirax.missing_file(path) is not None


def check_unchanged(file: WatchedFile) -> None:
    if not file.stamp.is_like(stamp_of(file.path)):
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
