"""Analyses the kept slides one after another. The queue is in the database, and so outlasts the daemon."""

import logging
from dataclasses import replace
from threading import Event, Lock, Thread

from sqlite_utils import Database

from appliance.daemon.bench import Bench
from appliance.daemon.filing import Filing
from appliance.daemon.pictures import THUMBNAIL_SIDE_PX, as_jpeg
from appliance.daemon.whole_slides.status import JobStatus
from appliance.daemon.whole_slides.workers import JobRun
from appliance.errors import ConflictError, NotFoundError, RefusalError, UsageError
from appliance.imaging.frame import Frame
from appliance.imaging.guard import DecodingInterruptedError
from appliance.imaging.whole_slide import WholeSlide
from appliance.pipeline import Analyser, Page
from appliance.pipeline.pages import page_of_slide
from appliance.store import fields, samples, slide_jobs
from appliance.store.database import Writer, reading
from appliance.store.fields import NewField
from appliance.store.masks import pack_masks, without_masks
from appliance.store.protocols import Recipe
from appliance.store.slide_jobs import SlideJob

RETRY_S = 30

log = logging.getLogger(__name__)


class SlideQueue:
    def __init__(self, bench: Bench, writer: Writer, filing: Filing) -> None:
        self._bench, self._writer, self._filing = bench, writer, filing
        self._run: JobRun | None = None
        self._problem: str | None = None
        self._wanted, self._is_stopped, self._lock = Event(), False, Lock()
        self._thread = Thread(target=self._work, name="whole slides")

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._wanted.set()

    def stop(self) -> None:
        with self._lock:
            self._is_stopped = True
            if self._run:
                self._run.interrupt()
        self.wake()
        if self._thread.is_alive():
            self._thread.join()

    def statuses(self, db: Database) -> list[JobStatus]:
        return [self._status(job) for job in slide_jobs.jobs(db)]

    def cancel(self, job_id: int, made_by: str) -> int:
        """The slide gets a refused result, whose id this gives, and can be tried again."""
        with self._writer.transaction() as db:
            job = next((each for each in slide_jobs.jobs(db) if each.id == job_id), None)
            if job is None:
                raise NotFoundError(f"there is no job {job_id}; it may have just ended")
            refused = self._refused(job, f"its analysis was cancelled by {made_by}")
            (result_id,) = self._filing.end_job(db, job, refused)
        self.drop_ended()
        return result_id

    def drop_ended(self) -> None:
        """Stops the work on a job that was cancelled, or deleted with the result that it tries again."""
        with self._lock, reading(self._writer.folder) as db:
            if self._run and not slide_jobs.has_job(db, self._run.job.id):
                self._run.interrupt()

    def retry(self, result_id: int, um_per_px: float | None) -> None:
        """The new result takes the old one's place when it is there."""
        with self._writer.transaction() as db:
            where, old = fields.place_of(db, result_id), fields.load_result(db, result_id, objects=False)
            if old.status == "ok" or not old.whole_slide:
                raise UsageError("only a refused or failed whole slide can be tried again so")
            if where.replaced:
                raise ConflictError("this file already has a newer result")
            if any(each.capture_id == where.capture_id for each in slide_jobs.jobs(db)):
                raise ConflictError("this slide is being analysed already")
            if where.sample_id is not None:
                samples.unsigned(db, where.sample_id)
            recipe = Recipe(assay=old.assay, method=old.method, settings=old.settings)
            details = {"um_per_px": um_per_px, "sample_id": where.sample_id, "side": where.side, "replaces": result_id}
            slide_jobs.add_job(db, where.capture_id, old.image, recipe, **details)
        self.wake()

    def _status(self, job: SlideJob) -> JobStatus:
        run = self._run
        status = JobStatus(job.id, job.name, "waiting", sample_id=job.sample_id, problem=self._problem)
        if run is None or run.job.id != job.id:
            return status
        if run.progress is None:
            return replace(status, state="outlining")
        steps = self._bench.assay_named(job.recipe.assay).whole_slides
        done, total = run.progress
        return replace(status, state="measuring", done=done, total=total, things=steps.things if steps else "")

    def _work(self) -> None:
        while not self._is_stopped:
            try:
                if run := self._next():
                    self._analyse(run)
                self._problem = None
            except Exception as error:
                log.exception("whole slides are paused")
                self._problem = f"Whole slides wait, because of this: {error}. It keeps trying."
                run = None
            self._run = None
            if run is None:
                self._wanted.wait(RETRY_S if self._problem else None)
                self._wanted.clear()

    def _next(self) -> JobRun | None:
        with self._lock, reading(self._writer.folder) as db:
            waiting = [] if self._is_stopped else slide_jobs.jobs(db)
            self._run = JobRun(waiting[0], self._writer) if waiting else None
            return self._run

    def _analyse(self, run: JobRun) -> None:
        new = self._analysed(run)
        if run.is_interrupted:
            return
        if new.result.error:
            log.warning("%s: %s", run.job.name, new.result.error)
        with self._writer.transaction() as db:
            for job in slide_jobs.jobs(db):  # as it is now: its sample may be gone
                if job.id == run.job.id:
                    self._filing.end_job(db, job, new)

    def _analysed(self, run: JobRun) -> NewField:
        job = run.job
        page = page_of_slide(self._writer.folder.images / job.image_file, job.name, job.sha256)
        if isinstance(page.frame, DecodingInterruptedError):  # the daemon stops, and may not have told this yet
            run.interrupt()
        try:
            analyser = self._bench.analyser(job.recipe)
        except UsageError as error:  # such as a taught method that is gone
            return self._refused(job, str(error))
        # The daemon's own pixel size may be its camera's, and so does not replace a scanner's.
        is_stated = isinstance(page.frame, WholeSlide) and page.frame.pixel_size is not None
        pixel_size = job.um_per_px or (None if is_stated else analyser.pixel_size)
        result = Analyser(analyser.assay, analyser.method, analyser.settings, pixel_size).analyse_page(page, run)
        if result.findings is None or run.picture is None:
            return NewField(result)
        masks, result = pack_masks(result.findings), replace(result, findings=without_masks(result.findings))
        return NewField(result, as_jpeg(Frame(run.picture), THUMBNAIL_SIDE_PX), job.sha256, masks)

    def _refused(self, job: SlideJob, cause: str) -> NewField:
        assay = self._bench.assay_named(job.recipe.assay)
        method = job.recipe.method if job.recipe.method in assay.methods else None
        page = Page(job.name, RefusalError(cause), job.sha256, whole_slide=True)
        return NewField(Analyser(assay, method, job.recipe.settings).analyse_page(page))
