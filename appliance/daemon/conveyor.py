"""Takes a folder's files: reads one, analyses several and stores another at the same time, in the order offered."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, takewhile
from pathlib import Path
from threading import Event

from appliance.daemon.attempts import MOST_TRIES, Attempts
from appliance.daemon.filing import Taking
from appliance.daemon.intake import Intake
from appliance.daemon.spare_cores import SpareCores
from appliance.daemon.whole_slides.keeper import SlideKeeper
from appliance.errors import ScopesideError
from appliance.imaging.files import read_content
from appliance.sources.arrival import Arrival, Source, UnfinishedError, WatchedFile
from appliance.sources.mounts import Mount
from appliance.store import captures, folder_mounts
from appliance.store.database import STORAGE_ERRORS, Writer, reading
from appliance.store.fields import NewField
from appliance.vision.beside import share_the_cores
from appliance.vision.network import usable_cores

RETRY_S = 2
MOST_WORKERS = 4
LONG_BACKLOG, SHORT_BACKLOG = 100, 10  # files, at which processes start, which takes a second, and end
MOST_AHEAD, MOST_BYTES_AHEAD = 24, 32_000_000
MOST_TOGETHER, GATHERING_S = 12, 0.5
KILLS_THE_DAEMON = f"it ended {MOST_TRIES} times while it worked on this file, perhaps for lack of memory"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Begun:
    """`finish` does all that remains. An ordinary picture also has its `taking` and its `analysis`."""

    file: WatchedFile
    finish: Callable[[], object]
    taking: Taking | None = None
    analysis: Future[list[NewField]] | None = None

    @property
    def is_analysed(self) -> bool:
        return self.analysis is not None and self.analysis.done() and self.analysis.exception() is None


class Conveyor:
    """The `Taker` of one source. `fault` says why its files wait, while they do."""

    def __init__(
        self,
        source: Source,
        writer: Writer,
        intake: Intake,
        spare_cores: SpareCores,
        slides: SlideKeeper,
        attempts: Attempts,
        check_room: Callable[[], None],
        stop: Event,
    ) -> None:
        self.source = source
        self.fault: str | None = None
        self._is_backlogged = False
        self._writer, self._intake, self._slides, self._attempts = writer, intake, slides, attempts
        self._spare_cores, self._check_room, self._stop = spare_cores, check_room, stop
        self._workers = ThreadPoolExecutor(min(usable_cores(), MOST_WORKERS), "analysis", share_the_cores)
        with reading(writer.folder) as db:
            self.mount = folder_mounts.last_mount(db, source.folder.path)

    def run(self) -> None:
        with closing(self._spare_cores), self._workers:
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
        begun: deque[_Begun] = deque()
        least = SHORT_BACKLOG if self._is_backlogged else LONG_BACKLOG
        self._is_backlogged = usable_cores() > 1 and self.source.status().waiting >= least
        if not self._is_backlogged:
            self._spare_cores.close()
        try:
            for arrival in arrivals:
                if self._stop.is_set() or (file := arrival.file) is None:
                    break
                self._check_room()
                is_suspect = self._attempts.deaths(file)
                begun.append(
                    _Begun(file, partial(self._try, arrival, file)) if is_suspect else self._begin(arrival, file, 0)
                )
                while len(begun) >= MOST_AHEAD or sum(each.file.stamp.size for each in begun) > MOST_BYTES_AHEAD:
                    yield from self._finish_oldest(begun)
            while begun and not self._stop.is_set():
                yield from self._finish_oldest(begun)
            self.fault = None
        except Exception as error:
            for each in begun:
                if each.analysis:
                    each.analysis.cancel()
                self._attempts.end(each.file)
            self._pause(error)

    def _begin(self, arrival: Arrival, file: WatchedFile, deaths: int) -> _Begun:
        self._attempts.begin(file, deaths)
        try:
            if self._slides.offer(arrival):
                return _Begun(file, lambda: None)
            taking = self._intake.begin(arrival, advance=self.source.pulse.advance)
        except UnfinishedError:
            return _Begun(file, _unfinished)
        except Exception:
            self._attempts.end(file)
            raise
        analysis = self._workers.submit(self._analyse, taking)
        return _Begun(file, lambda: self._intake.finish(taking, analysis.result()), taking, analysis)

    def _analyse(self, taking: Taking) -> list[NewField]:
        apart = self._is_backlogged and not self._stop.is_set() and self._spare_cores.analysed(taking)
        return apart or self._intake.analyse(taking)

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
                self._begin(arrival, file, deaths).finish()
            finally:
                self._attempts.end(file)

    def _finish_oldest(self, begun: deque[_Begun]) -> Iterator[tuple[WatchedFile, bool]]:
        """And with it those that are ready soon after: pooling a large sample costs more than storing a field."""
        oldest, is_taken = list(islice(begun, MOST_TOGETHER)), True
        with self.source.pulse.working():
            if oldest[0].analysis:
                wait([oldest[0].analysis])
                wait([each.analysis for each in oldest if each.analysis], GATHERING_S)
            ready = takewhile(lambda each: each.is_analysed, oldest)
            together = [(each.taking, each.analysis.result()) for each in ready if each.taking and each.analysis]
            count = len(together) if len(together) > 1 and self._intake.finish_together(together) else 0
            try:
                if not count:
                    oldest[0].finish()
            except UnfinishedError:
                is_taken = False
        self.fault = None
        for each in oldest[: count or 1]:
            self._attempts.end(begun.popleft().file)
            yield each.file, is_taken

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
