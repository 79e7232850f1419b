"""The threads of live counting. One hands the newest frames to the analysis; the other takes them up in order."""

import logging
import os
import time
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from queue import Empty, SimpleQueue
from threading import Event, Lock, Semaphore, Thread
from typing import Any

from appliance.daemon.live.collector import Collector, Outcome
from appliance.daemon.live.fillings import Fillings
from appliance.daemon.live.setup import CameraSetup
from appliance.daemon.live.target import Target, TargetReader
from appliance.daemon.live.view import LiveFrame, LiveView
from appliance.errors import ConflictError, RefusalError, ScopesideError
from appliance.imaging.exposure import Exposure
from appliance.imaging.frame import Frame
from appliance.live.capture import Sight
from appliance.live.lighting import DarkGround, exposure_for
from appliance.pipeline import Page, Result
from appliance.sources.camera import CameraFrame
from appliance.store.database import STORAGE_ERRORS

IN_FLIGHT = 2  # frames; an analysis alone does not fill two cores, and more would only wait
NICENESS = 5  # of the analysis threads, so that a browser on the box draws a finished frame first
POLL_S = 0.2
FOLLOW_S = 0.07  # between frames; enough to follow a stage
MOST_WAITING = 3  # frames
FLAT_MARK = "-flat"  # a frame's name, which ends that of its stored file
SETTLE_S = 1.0  # how long a capture by hand waits for the stage to rest; cells that swim never let it
CAPTURE_WAIT_S = 20.0
RETRY_S = 1.0
STALLED_S = 600.0  # it waits for the writer, and for a slow method on a slow box

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Job:
    shot: CameraFrame
    frame: Frame  # with the flat field applied
    exposure: Exposure
    target: Target
    result: Future[Result] | None  # None for a frame that is only tracked


@dataclass(frozen=True)
class _Press:
    """A request to capture by hand."""

    at_s: float = field(default_factory=time.monotonic)
    outcome: Future[Outcome] = field(default_factory=Future)


class LiveLoop:
    """It works only for a viewer, an open sample or a capture, unless told to `always_analyse`."""

    def __init__(
        self,
        setup: CameraSetup,
        targets: TargetReader,
        collector: Collector,
        fillings: Fillings,
        *,
        always_analyse: bool,
        beside_folder: bool = False,
    ) -> None:
        self.setup = setup
        self.view = LiveView()
        self.analysed = 0
        self.problem: str | None = None
        self._beside_folder = beside_folder
        self._targets = targets
        self._collector = collector
        self._fillings = fillings
        self._always_analyse = always_analyse
        self._target = targets.read()
        self._press: _Press | None = None
        self._last_context: dict[str, dict[str, Any]] = {}  # under its assay's name, as no other can read it
        self._pressing = Lock()
        self._room = Semaphore(IN_FLIGHT)
        self._jobs = SimpleQueue[_Job]()
        self._stop = Event()
        self._threads = [Thread(target=self._feed, name="live feed"), Thread(target=self._count, name="live count")]
        self._fed_s = self._counted_s = time.monotonic()

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._stop.set()
        if press := self._press:
            press.outcome.cancel()
        for thread in self._threads:
            thread.join()

    def is_stalled(self) -> bool:
        """Its threads go round while the camera is lost too, so this means that one is stuck or dead."""
        return time.monotonic() - min(self._fed_s, self._counted_s) > STALLED_S

    def capture(self) -> Outcome:
        """Takes the field in view on a person's word, unless it is counted already."""
        self.setup.require_live()
        with self._pressing:
            self._press = press = _Press()
            try:
                with suppress(TimeoutError, CancelledError):
                    return press.outcome.result(CAPTURE_WAIT_S)
                if press.outcome.cancel():
                    raise ConflictError("no frame came in time, so nothing was captured")
                return press.outcome.result()
            finally:
                self._press = None

    def _feed(self) -> None:
        camera, number = self.setup.camera, 0
        with camera, ThreadPoolExecutor(IN_FLIGHT, "live analysis", os.nice, (NICENESS,)) as analysis:
            while not self._stop.is_set():
                self._fed_s = time.monotonic()
                if not (self._always_analyse or self.view.is_watched or self._press):
                    self._stop.wait(FOLLOW_S)
                    if not (self._target.sample or self._fillings.opens_samples):
                        continue
                has_room = self._room.acquire(timeout=FOLLOW_S)
                # Where the analysis is slow, frames in between keep the track of the stage.
                is_wanted = has_room or (self._target.sample and self._jobs.qsize() < MOST_WAITING)
                if is_wanted and (shot := camera.next_frame(number, POLL_S)):
                    number = shot.number
                    self._jobs.put(self._job(shot, analysis if has_room else None))
                elif has_room:
                    self._room.release()

    def _job(self, shot: CameraFrame, analysis: ThreadPoolExecutor | None) -> _Job:
        target = self._target
        exposure = exposure_for(target.analyser.assay, shot.frame.pixels)
        flat_field = None if isinstance(exposure, DarkGround) else self.setup.flat_field
        try:
            page = Page(FLAT_MARK, flat_field.correct(shot.frame)) if flat_field else Page("", shot.frame)
        except RefusalError as refusal:
            page = Page("", refusal)
        frame = shot.frame
        if isinstance(page.frame, Frame):
            frame = replace(page.frame, earlier=self._last_context.get(target.analyser.assay.name))
            page = replace(page, frame=frame)
        result = analysis.submit(target.analyser.analyse_page, page) if analysis else None
        return _Job(shot, frame, exposure, target, result)

    def _count(self) -> None:
        while not self._stop.is_set():
            self._counted_s = time.monotonic()
            try:
                self._target = self._targets.read()
                self._take_next()
            except Exception as error:
                if self.problem is None:
                    log.exception("live counting is paused")
                self.problem = f"Live counting is paused: {error}. It keeps trying."
                self._stop.wait(RETRY_S)

    def _take_next(self) -> None:
        try:
            job = self._jobs.get(timeout=POLL_S)
        except Empty:
            return
        try:
            self._take_up(job)
        finally:
            if job.result:
                self._room.release()

    def _take_up(self, job: _Job) -> None:
        shot = job.shot
        if shot.stage:
            self._fillings.follow(shot.stage)
        self._collector.aim(self._targets.read())
        sight = self._collector.see(job.frame, shot.captured_s, job.exposure)
        if job.result is None:
            return
        result = job.result.result()
        self.analysed += 1
        self._last_context = {result.assay: result.findings.context} if result.findings else {}
        self._target = self._targets.read()
        if job.target is self._target:  # else it was analysed for another sample, or under other settings
            outcome = self._decide(job, sight, result)
            self.view.show(LiveFrame(shot.number, shot.captured_s, job.frame, sight, result, outcome))
        self.problem = None

    def _decide(self, job: _Job, sight: Sight, result: Result) -> Outcome:
        press = self._press
        is_due = (
            press and not press.outcome.done() and job.shot.captured_s >= press.at_s + SETTLE_S * (not sight.is_still)
        )
        by_hand = bool(press and is_due and press.outcome.set_running_or_notify_cancel())
        outcome = Outcome("fault", "Nothing was captured, because of a fault in Scopeside.")
        try:
            may_start = self.view.is_watched or not self._beside_folder
            outcome = self._collector.decide(job.target, job.frame, sight, result, by_hand=by_hand, may_start=may_start)
        except (ScopesideError, *STORAGE_ERRORS) as error:
            outcome = Outcome("fault", f"This field cannot be stored: {error}.")
        finally:
            if press and by_hand:
                press.outcome.set_result(outcome)
        return outcome
