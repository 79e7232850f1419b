"""Takes a folder's files: reads one, analyses several and stores another at the same time, in the order offered."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Event

from appliance.daemon.attempts import MOST_TRIES, Attempts
from appliance.daemon.intake import Intake
from appliance.daemon.whole_slides.keeper import SlideKeeper
from appliance.errors import ScopesideError
from appliance.imaging.files import read_content
from appliance.sources.arrival import Arrival, Source, UnfinishedError, WatchedFile
from appliance.sources.mounts import Mount
from appliance.store import captures, folder_mounts
from appliance.store.database import STORAGE_ERRORS, Writer, reading
from appliance.vision.network import usable_cores

RETRY_S = 2
MOST_WORKERS = 4
MOST_BYTES_AHEAD = 32_000_000
KILLS_THE_DAEMON = f"it ended {MOST_TRIES} times while it worked on this file, perhaps for lack of memory"

log = logging.getLogger(__name__)


class Conveyor:
    """The `Taker` of one source. `fault` says why its files wait, while they do."""

    def __init__(
        self,
        source: Source,
        writer: Writer,
        intake: Intake,
        slides: SlideKeeper,
        attempts: Attempts,
        check_room: Callable[[], None],
        stop: Event,
    ) -> None:
        self.source = source
        self.fault: str | None = None
        self._writer, self._intake, self._slides, self._attempts = writer, intake, slides, attempts
        self._check_room, self._stop = check_room, stop
        self._at_once = min(usable_cores(), MOST_WORKERS)
        self._workers = ThreadPoolExecutor(self._at_once, "analysis")
        with reading(writer.folder) as db:
            self.mount = folder_mounts.last_mount(db, source.folder.path)

    def run(self) -> None:
        with self._workers:
            while not self._stop.is_set():
                try:
                    self.source.run(self, self._stop)
                except Exception as error:
                    self._pause(error)

    def note_mount(self, mount: Mount) -> None:
        if mount != self.mount:
            self.mount = mount
            with suppress(*STORAGE_ERRORS), self.source.pulse.working(), self._writer.transaction() as db:
                folder_mounts.note_mount(db, self.source.folder.path, mount)

    def renumber(self, files: Sequence[WatchedFile]) -> None:
        with suppress(*STORAGE_ERRORS), self.source.pulse.working(), self._writer.transaction() as db:
            captures.renumber(db, files)

    def take(self, arrivals: Iterable[Arrival]) -> Iterator[tuple[WatchedFile, bool]]:
        begun: deque[tuple[WatchedFile, Callable[[], object]]] = deque()
        try:
            for arrival in arrivals:
                if self._stop.is_set() or arrival.file is None:
                    break
                self._check_room()
                is_suspect, file = self._attempts.deaths(arrival.file), arrival.file
                begun.append((file, partial(self._try, arrival, file) if is_suspect else self._begin(arrival, file, 0)))
                while len(begun) > self._at_once or sum(each.stamp.size for each, _ in begun) > MOST_BYTES_AHEAD:
                    yield self._finish(*begun.popleft())
            while begun and not self._stop.is_set():
                yield self._finish(*begun.popleft())
            self.fault = None
        except Exception as error:
            while begun:
                self._attempts.end(begun.pop()[0])
            self._pause(error)

    def _begin(self, arrival: Arrival, file: WatchedFile, deaths: int) -> Callable[[], object]:
        """Gives what remains to be done."""
        self._attempts.begin(file, deaths)
        try:
            if self._slides.offer(arrival):
                return lambda: None
            taking = self._intake.begin(arrival, advance=self.source.pulse.advance)
        except UnfinishedError:
            return _unfinished
        except Exception:
            self._attempts.end(file)
            raise
        analysed = self._workers.submit(self._intake.analyse, taking)
        return lambda: self._intake.finish(taking, analysed.result())

    def _try(self, arrival: Arrival, file: WatchedFile) -> None:
        """A file that was under way when the daemon last died."""
        deaths = self._attempts.deaths(file)
        if self._attempts.must_wait(deaths):
            raise UnfinishedError
        if deaths >= MOST_TRIES:  # no library looks into it again
            self._intake.give_up(replace(arrival, read=partial(read_content, Path(file.path))), KILLS_THE_DAEMON)
            return
        with self._attempts.one_suspect:
            try:
                self._begin(arrival, file, deaths)()
            finally:
                self._attempts.end(file)

    def _finish(self, file: WatchedFile, remainder: Callable[[], object]) -> tuple[WatchedFile, bool]:
        try:
            with self.source.pulse.working():
                remainder()
        except UnfinishedError:
            return file, False
        finally:
            self._attempts.end(file)
        self.fault = None
        return file, True

    def _pause(self, error: Exception) -> None:
        if self._stop.is_set():
            return
        if isinstance(error, ScopesideError):  # such as a protocol or a taught method that is gone
            cause = str(error)
        else:
            cause = (
                "the data folder cannot be written" if isinstance(error, STORAGE_ERRORS) else "of a fault in Scopeside"
            )
            cause = f"{cause}: {getattr(error, 'strerror', None) or error}"
        if self.fault is None:
            is_expected = isinstance(error, (ScopesideError, *STORAGE_ERRORS))
            log.error("%s is paused, because %s", self.source.name, cause, exc_info=None if is_expected else error)
        self.fault = f"New images wait, because {cause.rstrip('.')}. It keeps trying."
        self.source.pulse.beat(RETRY_S)
        self._stop.wait(RETRY_S)


def _unfinished() -> None:
    raise UnfinishedError
