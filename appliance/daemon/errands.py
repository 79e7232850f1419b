"""Long work that a page follows. A niced process of its own yields to counting, and gives its memory back."""

import fcntl
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Lock, Thread
from typing import Literal

from pydantic import BaseModel, Field

from appliance.errors import ConflictError, NotFoundError, ScopesideError
from appliance.imaging.guard import DecodingInterruptedError
from appliance.store.database import STORAGE_ERRORS

NICENESS = 8  # a seventh of a core that counting wants; at 19 it would starve
_ENVIRONMENT = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "PYTHONUNBUFFERED"), "1")
_TOLD = "scopeside: "

Kind = Literal["teaching", "rehearsal", "reanalysis"]
_DOING: dict[Kind, str] = {
    "teaching": "taught",
    "rehearsal": "rehearsed",
    "reanalysis": "used to analyse a sample again",
}


class Errand(BaseModel):
    id: int
    assay: str
    method: str
    kind: Kind
    state: Literal["running", "done", "failed", "cancelled"] = "running"
    step: str = "Starting"
    done: int = 0
    total: int = Field(default=0, description="0 where the step's length is not known.")
    problem: str | None = Field(default=None, description="Why it failed, and what to add.")
    rehearsal_id: int | None = None
    sample_id: int | None = Field(default=None, description="The sample that a reanalysis added.")


class Errands:
    """One at a time. `last` stays until the next starts."""

    def __init__(self) -> None:
        self.last: Errand | None = None
        self._lock = Lock()
        self._thread = Thread()
        self._process: subprocess.Popen[str] | None = None
        self._is_cancelled = self._is_stopped = False

    def start(self, kind: Kind, assay: str, method: str, work: Callable[[Errand], None]) -> tuple[Errand, Thread]:
        with self._lock:
            if self.last and self.last.state == "running":
                raise ConflictError(f"{self.last.method} is being {_DOING[self.last.kind]}; wait for that")
            self.last = errand = Errand(id=self.last.id + 1 if self.last else 1, assay=assay, method=method, kind=kind)
            self._is_cancelled = self._is_stopped
            self._thread = Thread(target=self._work, args=[errand, work], name=kind)
            self._thread.start()
            return errand, self._thread

    def run(self, errand: Errand, module: str, arguments: Sequence[str]) -> str:
        """For an errand's `work`. Follows the process's progress, and gives the last other JSON line it printed."""
        command = [sys.executable, "-P", "-m", module, *(each.replace("\0", "") for each in arguments)]
        with _pipe() as lifeline:
            return _follow(errand, self._launch(command, lifeline))

    def check_wanted(self) -> None:
        """For an errand's `work` to call between its steps."""
        if self._is_cancelled:
            raise ScopesideError("it was stopped")

    def _launch(self, command: Sequence[str], lifeline: int) -> subprocess.Popen[str]:
        with self._lock:
            self.check_wanted()
            self._process = process = subprocess.Popen(
                command,
                env=os.environ | _ENVIRONMENT,
                stdin=lifeline,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                errors="replace",
            )
        with suppress(OSError):  # it may have ended already
            # Should the daemon be killed, the pipe's closing raises SIGIO, which ends the process too.
            fcntl.fcntl(lifeline, fcntl.F_SETOWN, process.pid)
            fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
            os.setpriority(os.PRIO_PROCESS, process.pid, NICENESS)
        return process

    def cancel(self, errand_id: int | None = None) -> None:
        with self._lock:
            if errand_id is not None and (self.last is None or self.last.id != errand_id):
                raise NotFoundError(f"there is no job {errand_id}; it may have just ended")
            self._is_cancelled, thread = True, self._thread
            if self._process:
                self._process.kill()
        if thread.is_alive():
            thread.join()

    def stop(self) -> None:
        self._is_stopped = True
        self.cancel()

    def _work(self, errand: Errand, work: Callable[[Errand], None]) -> None:
        problem: str | None = "a fault in Scopeside; its log says more"
        try:
            work(errand)
            problem = None
        except DecodingInterruptedError:
            problem = "Scopeside is stopping"
        except (ScopesideError, *STORAGE_ERRORS) as error:
            problem = str(error)
        finally:
            errand.problem = None if self._is_cancelled else problem
            errand.state = "done" if problem is None else "cancelled" if self._is_cancelled else "failed"


@contextmanager
def _pipe() -> Iterator[int]:
    """The end to read. The other stays open meanwhile."""
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb"), os.fdopen(writing, "wb"):
        yield reading


def _follow(errand: Errand, process: subprocess.Popen[str]) -> str:
    answer, said = "", ""
    with process:
        for line in process.stdout or ():
            if line.startswith('{"step"'):
                progress = json.loads(line)
                errand.step, errand.done, errand.total = progress["step"], progress["done"], progress["total"]
            elif line.startswith("{"):
                answer = line
            elif line.strip():
                said = f"{said} {line.strip()}" if said.startswith(_TOLD) else line.strip()
    if process.returncode < 0:
        raise ScopesideError("it was stopped, perhaps for lack of memory")
    if process.returncode:
        raise ScopesideError(said.removeprefix(_TOLD))
    return answer
