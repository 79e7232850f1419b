"""What a run asks for, and the one way in which every process does it."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import cv2
from threadpoolctl import threadpool_limits

from appliance.assays.registry import load_assay
from appliance.batch.outcome import Outcome, outcome_of
from appliance.config.compute import Compute
from appliance.pipeline import Analyser, Page, pages_of_bytes, pages_of_file
from appliance.pipeline.slide_run import OnProgress, SlideRun
from appliance.store.data_folder import DataFolder
from appliance.teach.rehearsal.editions import with_editions
from appliance.vision.network import run_networks_on

PART_BYTES = 32_000_000

Watch = Callable[[Page], AbstractContextManager[OnProgress]]  # shows how far a whole slide is
Done = tuple[Path, Outcome, dict[str, Path]]  # a page's file, its outcome, and where its pictures were written


@dataclass(frozen=True)
class Job:
    """Plain data, from which any process can make the same `Analyst`."""

    assay: str
    method: str | None
    settings: Mapping[str, str]
    um_per_px: float | None
    data: DataFolder
    compute: Compute
    overlays: bool = False
    masks: bool = False

    def with_threads(self, threads: int) -> Self:
        return replace(self, compute=self.compute.model_copy(update={"threads": threads}))


class Analyst:
    """It sets this process's threads and provider to the job's."""

    def __init__(self, job: Job) -> None:
        run_networks_on(job.compute)
        if job.compute.threads:
            cv2.setNumThreads(job.compute.threads)
            threadpool_limits(job.compute.threads)
        self.job = job
        assay = with_editions(load_assay(job.assay), job.data, pinned=False)
        self.analyser = Analyser(assay, job.method, job.settings, job.um_per_px)
        self.models = self.analyser.assay.method(self.analyser.method).models

    def outcome(self, page: Page, run: SlideRun | None = None) -> Outcome:
        result = self.analyser.analyse_page(page, run)
        return outcome_of(page, result, self.analyser.assay, overlay=self.job.overlays, masks=self.job.masks)

    def part_of_file(self, path: Path, first: int) -> list[Outcome]:
        return part_of(map(self.outcome, pages_of_file(path, first=first)))

    def part_of_bytes(self, content: bytes, name: str, first: int) -> list[Outcome]:
        return part_of(map(self.outcome, pages_of_bytes(content, name, first)))


def part_of(outcomes: Iterable[Outcome]) -> list[Outcome]:
    """A file's next pages: all of them, unless it is a stack whose outcomes would fill the memory."""
    part, held = [], 0
    for outcome in outcomes:
        part.append(outcome)
        if (held := held + outcome.bytes_held) >= PART_BYTES:
            break
    return part
