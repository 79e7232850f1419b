"""A whole slide from its overview to its last object."""

from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from dataclasses import replace

from appliance.assays.findings import Findings
from appliance.assays.teaching import FEATURES
from appliance.assays.whole_slides import Measured
from appliance.imaging.frame import Array
from appliance.pipeline.slide_steps import SlideWork, forget_slide, measure_crop, survey
from appliance.vision.network import usable_cores

MOST_WORKERS = 8  # each takes its share of memory

OnProgress = Callable[[int, int], None]


class SlideRun:
    """Where a slide's work is done and who hears of it. This one works in threads, and keeps nothing.

    `on_progress` is told how many objects are measured, and of how many.
    """

    def __init__(self, on_progress: OnProgress = lambda done, total: None, threads: int | None = None) -> None:
        self._on_progress, self._threads = on_progress, threads

    def find(self, work: SlideWork) -> Findings:
        executor = self.workers()
        try:
            return self._find(work, executor)
        finally:
            self.dismiss(executor)

    def workers(self) -> Executor:
        return ThreadPoolExecutor(min(self._threads or usable_cores(), MOST_WORKERS), "slide")

    def dismiss(self, executor: Executor) -> None:
        executor.shutdown(cancel_futures=True)
        forget_slide()

    def surveyed(self, picture: Array) -> None:
        """Is shown the whole slide."""

    def recall(self, key: str) -> Measured | None:
        """What an earlier run of the same work made of the crop with this key."""
        return None

    def note(self, key: str, measured: Measured) -> None:
        """Is told of each crop once it is measured."""

    def _find(self, work: SlideWork, executor: Executor) -> Findings:
        surveyed = executor.submit(survey, work).result()
        self.surveyed(surveyed.picture)
        crops = surveyed.crops
        done = {number: known for number, crop in crops.items() if (known := self.recall(crop.key))}
        self._on_progress(len(done), len(crops))
        coming = {executor.submit(measure_crop, work, crops[number]): number for number in crops if number not in done}
        for future in as_completed(coming):
            done[coming[future]] = future.result()
            self.note(crops[coming[future]].key, future.result())
            self._on_progress(len(done), len(crops))
        findings = surveyed.findings
        objects = [
            replace(each, measures=each.measures | done[each.id][0]) if each.id in done else each
            for each in findings.objects
        ]
        vectors = {str(number): done[number][1] for number in crops if done[number][1]}
        features = {"names": list(work.steps.feature_names), "of": vectors}
        return replace(findings, objects=objects, context=findings.context | {FEATURES: features})
