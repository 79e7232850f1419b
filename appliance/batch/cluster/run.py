"""A run on a cluster: pictures are sent to the workers, and what is finished goes into a journal."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Lock

from appliance.batch.cluster.identity import identity_of
from appliance.batch.cluster.journal import Journal, cache_folder, stamp_of
from appliance.batch.cluster.slides import ClusterSlideRun
from appliance.batch.cluster.workers import Workers
from appliance.batch.job import Analyst, Done, Watch, part_of
from appliance.batch.outcome import Outcome
from appliance.batch.outputs import Outputs
from appliance.batch.spreading import spread
from appliance.errors import RefusalError
from appliance.imaging.files import printable, read_content
from appliance.pipeline import Page
from appliance.pipeline.pages import check_is_picture, page_of_slide


@contextmanager
def on_cluster(
    address: str,
    given: Sequence[Path],
    analyst: Analyst,
    files: Sequence[Path],
    outputs: Outputs,
    watch: Watch,
    tell: Callable[[str], None],
) -> Iterator[Iterator[Done]]:
    """Entering waits for a worker that can be used. `given` are the paths that `files` were listed from."""
    job, analyser = analyst.job, analyst.analyser
    folders = [each and each.resolve() for each in (outputs.out, outputs.masks)]
    asked = job.assay, analyser.method, analyser.settings.model_dump_json(), job.um_per_px, job.compute.provider
    conditions = asked, identity_of(analyst), analyser.assay.labels, folders, [each.absolute() for each in given]
    with closing(Workers(address, analyst, tell)) as workers:
        workers.wait_for_one()
        with closing(Journal(next(filter(None, folders), None) or cache_folder(), conditions)) as journal:
            if journal.is_resumed:
                tell("going on where an earlier run stopped")
            with closing(_Run(analyst, workers, journal, watch).results(files, outputs)) as results:
                yield results


@dataclass
class _Run:
    analyst: Analyst
    workers: Workers
    journal: Journal
    watch: Watch
    looking: Lock = field(default_factory=Lock)  # else each thread would start a decoder of its own

    def results(self, files: Sequence[Path], outputs: Outputs) -> Generator[Done, None, None]:
        with closing(spread(files, self.analyst, self.workers, self._part, self._slide)) as outcomes:
            for path, outcome in outcomes:
                written = outputs.write(path, outcome)
                if outcome.stamp and outcome.result.status == "ok":
                    self.journal.note_page(outcome, written)
                yield path, outcome, written
        self.journal.remove()

    def _part(self, path: Path, first: int) -> list[Outcome]:
        stamp = stamp_of(path)
        if known := part_of(self.journal.recall_pages(stamp, first)):
            return known
        try:
            with self.looking:
                check_is_picture(path)
            content = read_content(path)
        except RefusalError as refusal:
            return [self.analyst.outcome(Page(printable(path.name), refusal))]
        outcomes = self.workers.call(Analyst.part_of_bytes, content, path.name, first)
        return [replace(each, stamp=stamp) for each in outcomes]

    def _slide(self, path: Path) -> Outcome:
        stamp = stamp_of(path)
        if known := next(self.journal.recall_pages(stamp, 1), None):
            return known
        page = page_of_slide(path, path.name)
        with self.watch(page) as on_progress:
            outcome = self.analyst.outcome(page, ClusterSlideRun(on_progress, self.workers, self.journal, page.sha256))
        self.workers.check()
        return replace(outcome, stamp=stamp)
