"""A whole slide's steps on a cluster. Each worker reads its regions from the file itself."""

from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from socket import gethostname
from typing import Any

from appliance.assays.whole_slides import Measured
from appliance.batch.cluster.journal import Journal
from appliance.batch.crew import Crew, CrewGoneError, WorkerLostError
from appliance.batch.job import Analyst
from appliance.batch.spreading import MOST_FILES
from appliance.errors import RefusalError
from appliance.imaging.files import printable
from appliance.imaging.whole_slide.formats import slide_files
from appliance.pipeline.slide_run import OnProgress, SlideRun
from appliance.pipeline.slide_steps import SlideWork

_Looks = list[tuple[int, int]]


class ClusterSlideRun(SlideRun):
    """Keeps each measured object in the journal, under the slide's hash."""

    def __init__(self, on_progress: OnProgress, crew: Crew, journal: Journal, sha256: str | None) -> None:
        super().__init__(on_progress)
        self._crew, self._journal, self._sha256 = crew, journal, sha256

    def workers(self) -> Executor:
        return _Relay(self._crew)

    def dismiss(self, executor: Executor) -> None:
        executor.shutdown(wait=False, cancel_futures=True)

    def recall(self, key: str) -> Measured | None:
        known = self._journal.recall(f"{self._sha256} crop {key}")
        return (known[0], known[1]) if known else None

    def note(self, key: str, measured: Measured) -> None:
        self._journal.note(f"{self._sha256} crop {key}", measured)


class _Relay(ThreadPoolExecutor):
    def __init__(self, crew: Crew) -> None:
        super().__init__(MOST_FILES, "slide")
        self._crew = crew

    def submit(self, step: Callable[..., Any], /, *arguments: Any, **named: Any) -> Future[Any]:
        return super().submit(self._call, step, *arguments)

    def _call(self, step: Callable[..., object], work: SlideWork, *arguments: object) -> object:
        work = replace(work, path=work.path.absolute())
        try:
            return self._crew.call(_on_worker, _looks_of(work.path), step, work, *arguments)
        except (WorkerLostError, CrewGoneError) as error:
            raise RefusalError(str(error)) from None


def _on_worker(
    analyst: Analyst, looks: _Looks, step: Callable[..., object], work: SlideWork, *arguments: object
) -> object:
    if _looks_of(work.path) != looks:
        raise RefusalError(
            f"the workers on {gethostname()} do not see this slide at {printable(work.path)}; "
            "put it on a share that every machine has under the same path"
        )
    return step(replace(work, models=analyst.models), *arguments)


def _looks_of(path: Path) -> _Looks:
    """Enough to tell another file of the same name. To hash a slide on every worker would take longer than its work."""
    with suppress(OSError, RefusalError):
        return [(each.stat().st_size, int(each.stat().st_mtime)) for each in slide_files(path)]
    return []
