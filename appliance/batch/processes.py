"""A crew of this machine's processes, each with one thread and one file at a time."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib.metadata import entry_points
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from threading import Lock, Thread
from typing import Any

from appliance.assays.registry import GROUP
from appliance.batch.crew import Crew, WorkerLostError
from appliance.batch.job import Analyst, Job
from appliance.errors import ScopesideError
from appliance.imaging.guard import start_decoder
from appliance.imaging.heap import reuse_frame_memory

# The server loads the libraries once for all workers. A fork of this process would inherit its threads' locks.
_CONTEXT = multiprocessing.get_context("forkserver")


class _Worker:
    def __init__(self, job: Job) -> None:
        self._link, theirs = _CONTEXT.Pipe()
        self._process = _CONTEXT.Process(target=_serve, args=(theirs, job), daemon=True)
        with theirs:
            self._process.start()

    def wait_until_ready(self, model_sha256: Mapping[str, str]) -> None:
        if self._link.recv() != model_sha256:
            raise ScopesideError("a model was replaced during the run; start it again")

    def ask(self, step: Callable[..., object], arguments: tuple[object, ...]) -> Any:
        self._link.send((step, arguments))
        return self._link.recv()

    def is_alive(self) -> bool:
        return self._process.is_alive()

    def kill(self) -> None:
        if self.is_alive():  # else its number may be another's by now
            self._process.kill()


class Processes(Crew):
    """They start in the background, and `seats` is 0 until all are ready: for ever, if they cannot be started."""

    def __init__(self, analyst: Analyst, count: int) -> None:
        super().__init__()
        self._job, self._model_sha256 = analyst.job.with_threads(1), analyst.analyser.model_sha256
        self._idle: list[_Worker] = []
        self._all: list[_Worker] = []
        self._starting = Lock()
        os.environ["PYTHONSAFEPATH"] = "1"  # else the server imports from the current folder first
        _CONTEXT.set_forkserver_preload([__name__, entry_points(group=GROUP)[self._job.assay].module])
        Thread(target=self._start_all, args=(count,), name="starting workers", daemon=True).start()

    def close(self) -> None:
        super().close()
        for worker in self._all:
            worker.kill()

    def _start_all(self, count: int) -> None:
        with suppress(OSError, EOFError, ScopesideError):
            self._idle = [self._start() for _ in range(count)]
            for worker in self._idle:
                worker.wait_until_ready(self._model_sha256)
            # All are one machine: what may have run out of memory is tried again with nothing beside it.
            self._set_seats("this machine", count)

    def _start(self) -> _Worker:
        with self._starting:
            resource_tracker.ensure_running()  # first, as it unblocks the signal
            # Ctrl+C reaches the whole group. The server and its workers inherit this thread's deafness to it.
            before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            try:
                worker = _Worker(self._job)
                self._all = [worker, *filter(_Worker.is_alive, self._all)]
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, before)
        if self._gone:
            worker.kill()
        return worker

    def _ask(self, worker: str, step: Callable[..., object], arguments: tuple[object, ...]) -> Any:
        try:
            process = self._idle_or_new()
            answer = process.ask(step, arguments)
        except (OSError, EOFError):
            raise WorkerLostError from None
        self._idle.append(process)
        return answer

    def _idle_or_new(self) -> _Worker:
        with suppress(IndexError):
            while not (process := self._idle.pop()).is_alive():
                pass
            return process
        process = self._start()
        process.wait_until_ready(self._model_sha256)
        return process


def _serve(link: Connection, job: Job) -> None:
    reuse_frame_memory()
    start_decoder()
    analyst = Analyst(job)
    with suppress(EOFError, ConnectionError):  # the command has ended
        link.send(analyst.analyser.model_sha256)
        while True:
            step, arguments = link.recv()
            link.send(step(analyst, *arguments))
