"""Copies slides into the data folder, and makes a job of each. Until then, a watched slide's folder is its queue."""

import logging
import time
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event, Lock, Thread
from typing import NoReturn

from appliance.daemon.bench import Bench
from appliance.daemon.intake import Intake
from appliance.daemon.placing import Destination, existing_sample, recipe_for
from appliance.daemon.whole_slides.queue import SlideQueue
from appliance.daemon.whole_slides.status import JobStatus
from appliance.errors import NotFoundError, RefusalError
from appliance.imaging.guard import DecoderLostError, DecodingInterruptedError
from appliance.imaging.whole_slide import is_slide, open_slide
from appliance.imaging.whole_slide.hashing import slide_sha256
from appliance.sources.arrival import Arrival, UnfinishedError, WatchedFile
from appliance.sources.folder import check_unchanged
from appliance.store import slide_copies
from appliance.store.database import STORAGE_ERRORS, Writer, reading
from appliance.store.protocols import Recipe

RETRY_S = 30  # a share's lock goes away, and a disk gets room, without any change to the slide

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Intention:
    """How a slide is to be analysed, and the sample that was meant when it arrived, if there was one."""

    recipe: Recipe
    destination: Destination | None


@dataclass
class _Copying:
    arrival: Arrival
    file: WatchedFile
    intention: Intention
    done: int = 0
    due: float = 0
    problem: str | None = None
    refusal: RefusalError | None = None
    cancelled_by: str | None = None
    is_copied: bool = False


class SlideKeeper:
    def __init__(self, bench: Bench, writer: Writer, intake: Intake, queue: SlideQueue) -> None:
        self._bench, self._writer, self._intake, self._queue = bench, writer, intake, queue
        self._copying: dict[str, _Copying] = {}
        self._wanted, self._is_stopped, self._lock = Event(), False, Lock()
        self._thread = Thread(target=self._work, name="slide copies", daemon=True)

    def start(self) -> None:
        slide_copies.clear_incoming(self._writer.folder.images)
        self._thread.start()

    def stop(self) -> None:
        self._is_stopped = True
        self._wanted.set()
        if self._thread.is_alive():
            self._thread.join()

    def statuses(self) -> list[JobStatus]:
        return [
            JobStatus(None, each.arrival.name, "copying", each.done, each.file.stamp.size, problem=each.problem)
            for each in self._pending()
            if each.refusal is None
        ]

    def cancel(self, name: str, made_by: str) -> None:
        """The slide gets a refused result, and is left alone until its file changes."""
        with self._lock:
            meant = [each for each in self._copying.values() if each.arrival.name == name and not each.is_copied]
            for each in meant:
                each.cancelled_by, each.due = made_by, 0
        if not meant:
            raise NotFoundError(f"no slide named {name} is being copied; it may have just become a job")
        self._wanted.set()

    def intention(self, arrival: Arrival, chosen: Destination | None) -> Intention | None:
        """None where its assay takes no whole slides."""
        with reading(self._writer.folder) as db:
            sample = existing_sample(db, self._bench, arrival, chosen)
            meant = recipe_for(db, self._bench, arrival, sample)
            of_folder = self._bench.recipe_of(db, arrival.folder).objective
        if self._bench.assay_named(meant.assay).whole_slides is None:
            return None
        # A sample's objective is its camera's; only a folder can speak for a scanner.
        recipe = meant.model_copy(update={"objective": of_folder})
        return Intention(recipe, chosen or (sample and Destination(sample.id)) or None)

    def offer(self, arrival: Arrival) -> bool:
        """Whether it is a watched slide, and will be seen to."""
        file = arrival.file
        if file is None or not is_slide(Path(file.path)) or not (intention := self.intention(arrival, None)):
            return False
        if arrival.may_grow:
            raise UnfinishedError
        with self._lock:
            self._copying[file.path] = _Copying(arrival, file, intention)
        self._wanted.set()
        return True

    def admit(self, arrival: Arrival, copy: Path, intention: Intention, sha256: str | None = None) -> int | None:
        """`copy` is one from `slide_copies.incoming`. Gives the job's id, or None for a file that was taken before."""
        sha256 = sha256 or slide_sha256(copy)
        slide_copies.flush(copy)
        job_id = self._intake.filing.start_job(arrival, copy, sha256, intention.recipe, intention.destination)
        self._queue.wake()
        return job_id

    def _pending(self) -> list[_Copying]:
        with self._lock:
            return list(self._copying.values())

    def _work(self) -> None:
        while not self._is_stopped:
            for each in self._pending():
                if each.due <= time.monotonic() and not self._is_stopped:
                    self._try(each)
            self._wanted.wait(RETRY_S if self._copying else None)
            self._wanted.clear()

    def _try(self, each: _Copying) -> None:
        try:
            self._copy_or_refuse(each)
            if each.refusal and not isinstance(each.refusal, DecoderLostError) and each.cancelled_by is None:
                each.due = time.monotonic() + RETRY_S
                return
        except (UnfinishedError, DecodingInterruptedError):
            pass  # it has changed or gone, or the daemon stops. Its folder offers it again.
        except Exception as error:
            if each.problem is None:
                log.warning("%s cannot be kept: %s", each.arrival.name, error)
            cause = "the data folder cannot be written" if isinstance(error, STORAGE_ERRORS) else "of a fault"
            each.problem = f"It waits, because {cause}: {error}. It keeps trying."
            each.due = time.monotonic() + RETRY_S
            return
        with self._lock:
            if self._copying[each.file.path] is each:
                del self._copying[each.file.path]

    def _copy_or_refuse(self, each: _Copying) -> None:
        try:
            self._copy(each)
            each.refusal = None
        except RefusalError as refusal:
            check_unchanged(each.file)
            if each.refusal is None:
                self._intake.take(_refused(each.arrival, refusal))
            each.refusal = refusal

    def _copy(self, each: _Copying) -> None:
        def advance(size: int) -> None:
            if self._is_stopped:
                raise UnfinishedError
            _check_wanted(each)
            each.done += size

        original, each.done, each.is_copied = Path(each.file.path), 0, False
        _check_wanted(each)
        check_unchanged(each.file)
        open_slide(original)  # a broken one is not worth its room
        with slide_copies.incoming(self._writer.folder.images, original.name, each.file.stamp.size) as copy:
            each.problem = None
            sha256 = slide_copies.copy_slide(original, copy, advance)
            check_unchanged(each.file)
            with self._lock:
                _check_wanted(each)
                each.is_copied = True
            self.admit(each.arrival, copy, each.intention, sha256)


def _check_wanted(each: _Copying) -> None:
    if each.cancelled_by is not None:
        raise RefusalError(f"its copying was cancelled by {each.cancelled_by}; save it again to have it analysed")


def _refused(arrival: Arrival, refusal: RefusalError) -> Arrival:
    def read() -> NoReturn:
        raise refusal

    return replace(arrival, read=read)
