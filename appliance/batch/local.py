"""A run on this machine. It begins in this process, and moves to workers if it is long enough to gain by that."""

import os
import resource
import sys
import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from appliance.batch.crew import Crew
from appliance.batch.job import Analyst, Done, Watch
from appliance.batch.outcome import Outcome
from appliance.batch.outputs import Outputs
from appliance.batch.spreading import spread
from appliance.config.compute import Compute
from appliance.pipeline import Page, read_ahead
from appliance.pipeline.pages import page_of_slide
from appliance.pipeline.slide_run import SlideRun
from appliance.vision.network import usable_cores

WORTH_SPREADING_S = 3.0  # of work to come. Workers take time to start, and one core takes longer over an image.
LEAST_TIMED_S = 0.2


@contextmanager
def on_this_machine(
    analyst: Analyst, files: Sequence[Path], outputs: Outputs, watch: Watch
) -> Iterator[Iterator[Done]]:
    with _Run(analyst, watch) as run, closing(run.outcomes(deque(files))) as outcomes:
        yield ((path, outcome, outputs.write(path, outcome)) for path, outcome in outcomes)


class _Run(ExitStack):
    def __init__(self, analyst: Analyst, watch: Watch) -> None:
        super().__init__()
        self._analyst, self._watch = analyst, watch
        self._crew: Crew | None = None

    def outcomes(self, files: deque[Path]) -> Generator[tuple[Path, Outcome], None, None]:
        yield from self._in_this_process(files)
        if files and (crew := self._crew):

            def part(path: Path, first: int) -> list[Outcome]:
                return crew.call(Analyst.part_of_file, path, first)

            yield from spread(
                files, self._analyst, crew, part, lambda path: self._outcome(page_of_slide(path, path.name))
            )

    def _in_this_process(self, files: deque[Path]) -> Iterator[tuple[Path, Outcome]]:
        """Leaves in `files` what the workers are to do."""

        def until_workers_are_ready() -> Iterator[Path]:
            while files and not (self._crew and self._crew.seats and len(files) > 1):
                yield files.popleft()

        since, timed = None, 0
        for path, page in read_ahead(until_workers_are_ready(), slides=self._analyst.analyser.takes_slides):
            yield path, self._outcome(page)
            if self._crew or page.number < page.of:
                continue
            if since is None or page.whole_slide:  # a first file warms up, and a slide uses the cores by itself
                since, timed = time.monotonic(), 0
                continue
            seconds, timed = time.monotonic() - since, timed + 1
            is_long = seconds >= LEAST_TIMED_S and seconds / timed * len(files) >= WORTH_SPREADING_S
            if is_long and (count := min(_most_workers(self._analyst.job.compute), len(files))) > 1:
                from appliance.batch.processes import Processes

                self._crew = self.enter_context(closing(Processes(self._analyst, count)))

    def _outcome(self, page: Page) -> Outcome:
        with self._watch(page) as on_progress:
            return self._analyst.outcome(page, SlideRun(on_progress, self._analyst.job.compute.threads))


def _most_workers(compute: Compute) -> int:
    """Each may need as much memory as this process has. An accelerator is one device, and is not shared out."""
    if compute.provider != Compute().provider:
        return 1
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    each = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return min(compute.threads or usable_cores(), usable_cores(), memory // 2 // each)
