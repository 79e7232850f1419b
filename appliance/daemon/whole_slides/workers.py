"""A slide's work in processes of low priority, which hold up neither the camera nor the pages."""

import hashlib
import multiprocessing
import os
import signal
from concurrent.futures import Executor, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from multiprocessing.connection import Connection
from threading import Lock, Thread

from appliance import __version__
from appliance.assays.findings import Findings
from appliance.assays.whole_slides import Measured
from appliance.config.compute import Compute
from appliance.errors import RefusalError
from appliance.imaging.frame import Array
from appliance.pipeline.slide_run import SlideRun
from appliance.pipeline.slide_steps import SlideWork
from appliance.store import slide_copies, slide_jobs
from appliance.store.database import STORAGE_ERRORS, Writer, reading
from appliance.store.slide_jobs import SlideJob
from appliance.vision.network import compute_in_use, run_networks_on, shipped_network, usable_cores

NICENESS = 10
MOST_PROCESSES = 4
ATTEMPTS = 3


class JobRun(SlideRun):
    """Keeps each measured object in the database, so that a job goes on where it was stopped."""

    def __init__(self, job: SlideJob, writer: Writer) -> None:
        super().__init__(self._note_progress)
        self.job = job
        self.progress: tuple[int, int] | None = None
        self.picture: Array | None = None
        self.is_interrupted = False
        self._writer = writer
        self._known: dict[str, Measured] = {}
        self._conditions = ""
        self._lifeline: tuple[Connection, ...] = ()
        self._lock = Lock()

    def interrupt(self) -> None:
        """From any thread. It ends the workers at once."""
        self.is_interrupted = True
        self._cut_lifeline()

    def find(self, work: SlideWork) -> Findings:
        models = [shipped_network(name).sha256 for name in work.models]
        self._conditions = repr((__version__, models, work.pixel_size.um_per_px, work.settings))
        with reading(self._writer.folder) as db:
            self._known = slide_jobs.steps_of(db, self.job.id)
        for _ in range(ATTEMPTS):
            with suppress(BrokenProcessPool):
                return super().find(work)
        raise RefusalError("the process that worked on this slide was ended, perhaps for lack of memory")

    def workers(self) -> Executor:
        context = multiprocessing.get_context("spawn")
        with self._lock:
            if self.is_interrupted:
                raise RefusalError("the work was interrupted")
            self._lifeline = theirs, _ = context.Pipe(duplex=False)
        given = theirs, NICENESS, compute_in_use()
        return ProcessPoolExecutor(min(usable_cores(), MOST_PROCESSES), context, _settle_in, given)

    def dismiss(self, executor: Executor) -> None:
        self._cut_lifeline()
        executor.shutdown(cancel_futures=True)
        self._lifeline[0].close()

    def surveyed(self, picture: Array) -> None:
        self.picture = picture
        with self._writer.alone() as db:
            if slide_jobs.has_job(db, self.job.id):
                slide_copies.keep_overview(self._writer.folder.images, self.job.image_file, picture)

    def recall(self, key: str) -> Measured | None:
        return self._known.get(self._under_conditions(key))

    def note(self, key: str, measured: Measured) -> None:
        key = self._under_conditions(key)
        self._known[key] = measured
        # In no transaction of the writer's, or every open page would be drawn again. One that is lost is done again.
        with suppress(*STORAGE_ERRORS), self._writer.alone() as db, db.atomic():
            slide_jobs.save_step(db, self.job.id, key, measured)

    def _under_conditions(self, key: str) -> str:
        return hashlib.sha256((self._conditions + key).encode()).hexdigest()

    def _note_progress(self, done: int, total: int) -> None:
        self.progress = done, total

    def _cut_lifeline(self) -> None:
        with self._lock:
            for ours in self._lifeline[1:]:
                ours.close()


def _settle_in(lifeline: Connection, niceness: int, compute: Compute) -> None:
    """The worker ends when the lifeline's other end is closed: by the daemon, or by the kernel if that is killed."""

    def end_with_it() -> None:
        lifeline.poll(None)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the whole group
    Thread(target=end_with_it, daemon=True).start()
    os.nice(niceness)
    run_networks_on(compute)
