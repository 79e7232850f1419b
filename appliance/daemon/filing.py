"""Puts analysed arrivals into the store and into their samples, each in one transaction."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from sqlite_utils import Database

from appliance.daemon.bench import Bench
from appliance.daemon.overlaps import note_overlaps
from appliance.daemon.placing import Destination, place, recipe_for, with_room
from appliance.daemon.recognising import shorter_stack, was_broken
from appliance.daemon.reporting import pool_again, save_field
from appliance.errors import ConflictError, NotFoundError, RefusalError, UsageError
from appliance.imaging.files import printable
from appliance.pipeline import report_again
from appliance.pipeline.review import Review
from appliance.sources.arrival import LIVE_SOURCES, Arrival, Side, WatchedFile
from appliance.store import captures, erasing, fields, output_queue, samples, slide_copies, slide_jobs
from appliance.store.captures import Capture
from appliance.store.database import Writer
from appliance.store.fields import NewField
from appliance.store.protocols import Recipe
from appliance.store.samples import Sample
from appliance.store.slide_jobs import SlideJob
from appliance.store.sql import update

SIMULATED_SAMPLES_KEPT = 10  # so that a forgotten demo cannot fill a disk
OVERTAKEN = "a setting that shapes the findings changed while this picture was analysed; try again"


@dataclass(frozen=True)
class Taking:
    """An arrival that has been read. `content` is its bytes, or why they cannot be had.

    `same` already holds this file, and `unfinished` holds it half-written. `advance` is called for each page.
    """

    arrival: Arrival
    chosen: Destination | None
    content: bytes | RefusalError
    recipe: Recipe
    same: Capture | None = None
    unfinished: Capture | None = None
    advance: Callable[[], None] = lambda: None

    @property
    def kept(self) -> bytes | None:
        return self.content if isinstance(self.content, bytes) else None


class OvertakenError(Exception):
    """A watched file is now to be analysed in another way than it was."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe


class Filing:
    def __init__(self, bench: Bench, writer: Writer) -> None:
        self._bench, self._writer = bench, writer

    def store(self, taking: Taking, analysed: list[NewField]) -> list[int]:
        return self.store_all([(taking, analysed)])

    def store_all(self, analysed: Sequence[tuple[Taking, list[NewField]]]) -> list[int]:
        with self._writer.transaction() as db:
            ids = [result_id for each in analysed for result_id in self._store_unpooled(db, *each)]
            for sample_id in {fields.place_of(db, each).sample_id for each in ids}:
                pool_again(db, self._bench, sample_id)
            return ids

    def replace_unanalysed(self, result_id: int, analysed: list[NewField]) -> int:
        with self._writer.transaction() as db:
            where = fields.place_of(db, result_id)
            if where.replaced:
                raise ConflictError("this file already has a newer result")
            _replace(db, result_id)
            sample = None if where.sample_id is None else samples.unsigned(db, where.sample_id)
            return self._add(db, where.capture_id, analysed, sample, where.side)[0]

    def start_job(
        self, arrival: Arrival, copy: Path, sha256: str, recipe: Recipe, chosen: Destination | None
    ) -> int | None:
        """Takes over a whole slide's copy, unless it is of a watched file that was taken before."""
        with self._writer.transaction() as db:
            earlier = captures.captures_of(db, arrival, unmodified=True)
            broken = next((each for each in earlier if each.sha256 != sha256 and was_broken(db, each)), None)
            # A stalled copy over a file that was already taken ends where it began.
            before = broken and captures.capture_before(db, broken)
            same = next((each for each in (*earlier, before) if each and each.sha256 == sha256), None)
            if same and arrival.file:
                self._mark_taken(db, arrival.file, same.id, broken)
                return None
            if chosen and _open_sample(db, chosen.sample_id) is None:  # it was signed or deleted meanwhile
                chosen = Destination(None)
            sample, side = place(db, self._bench, arrival, chosen)
            image_file = slide_copies.adopt(self._writer.folder.images, copy, sha256)
            capture_id = captures.note_capture(db, arrival, sha256, image_file)
            if arrival.file:
                self._mark_taken(db, arrival.file, capture_id, broken)
            name = printable(arrival.name)
            return slide_jobs.add_job(db, capture_id, name, recipe, sample_id=sample and sample.id, side=side)

    def end_job(self, db: Database, job: SlideJob, new: NewField) -> list[int]:
        """Stores a whole slide's result. It is in no sample if its own was signed or filled meanwhile."""
        slide_jobs.end_job(db, job.id)
        before = captures.capture_before(db, Capture(job.capture_id, job.sha256, job.image_file))
        if before and was_broken(db, before):
            self._retire(db, before, job.capture_id)
        for old in fields.listed(db, [job.replaces] if job.replaces else []):
            if not old["signed"]:
                _replace(db, old["id"])
                pool_again(db, self._bench, old["sample_id"])
        return self._add(db, job.capture_id, [new], _open_sample(db, job.sample_id), job.side)

    def forget_simulated(self) -> None:
        with self._writer.transaction() as db:
            if captures.sources(db) == {"simulator"}:  # real samples are out of its reach
                for sample_id in samples.beyond_newest(db, SIMULATED_SAMPLES_KEPT):
                    erasing.delete_sample(db, sample_id)
        erasing.erase_images(self._writer)

    def _store_unpooled(self, db: Database, taking: Taking, analysed: list[NewField]) -> list[int]:
        arrival, file = taking.arrival, taking.arrival.file
        if file and taking.same:
            self._mark_taken(db, file, taking.same.id, taking.unfinished)
            return []
        sample, side = place(db, self._bench, arrival, taking.chosen)
        # Files are analysed ahead of their turn, by which a sample may have filled or a protocol changed.
        if file and not taking.chosen and (due := recipe_for(db, self._bench, arrival, sample)) != taking.recipe:
            raise OvertakenError(due)
        capture_id = captures.add_capture(db, self._writer.folder.images, arrival, taking.kept)
        if file and taking.recipe.objective:
            captures.note_objective(db, capture_id, taking.recipe.objective)
        if file:
            self._mark_taken(db, file, capture_id, taking.unfinished or shorter_stack(db, file, analysed))
        return self._add_unpooled(db, capture_id, analysed, sample, side, keep_settings=file is not None)

    def _add(
        self, db: Database, capture_id: int, analysed: list[NewField], sample: Sample | None, side: Side
    ) -> list[int]:
        """To a capture that was stored earlier."""
        ids = self._add_unpooled(db, capture_id, analysed, sample, side, keep_settings=True)
        pool_again(db, self._bench, fields.place_of(db, ids[0]).sample_id)
        return ids

    def _add_unpooled(
        self,
        db: Database,
        capture_id: int,
        analysed: list[NewField],
        sample: Sample | None,
        side: Side,
        *,
        keep_settings: bool,
    ) -> list[int]:
        """The sample or its settings may have changed during the analysis; those that hold now are applied."""
        assay = self._bench.assay_named(analysed[0].result.assay)
        sample_id, settings = None, analysed[0].result.settings
        if sample and sample.assay == assay.name:
            sample_id, settings = sample.id, sample.settings
        elif assay.name == self._bench.assay.name and not keep_settings:
            settings = self._bench.settings(db)
        ids, stored = [], {}
        for new in analysed:
            result = new.result
            if result.settings != settings:
                try:
                    result = report_again(result, assay, assay.parse_settings(settings))
                except UsageError:
                    result = replace(
                        result, status="refused", error=OVERTAKEN, settings=settings, findings=None, report=None
                    )
            ids.append(fields.add_field(db, capture_id, new if result.findings else NewField(result), sample_id, side))
            save_field(db, self._bench, ids[-1], result, Review())
            fields.log_event(db, ids[-1], fields.PROGRAM, "analysed", {})
            output_queue.queue(db, ids[-1])
            stored[ids[-1]] = result
        # The camera's fields were judged before they were taken, with the stage's track.
        if sample_id is not None and fields.place_of(db, ids[0]).source not in LIVE_SOURCES:
            note_overlaps(db, ids, sample_id, stored)
        return ids

    def _mark_taken(self, db: Database, file: WatchedFile, capture_id: int, unfinished: Capture | None) -> None:
        """`unfinished` is a half-written state of the same file. It is no longer listed, unless it was signed."""
        captures.mark_taken(db, file, capture_id)
        if unfinished:
            self._retire(db, unfinished, capture_id)

    def _retire(self, db: Database, unfinished: Capture, capture_id: int) -> None:
        update(db, "captures", unfinished.id, replaced_by=capture_id)
        for field in fields.listed(db, fields.ids_of_capture(db, unfinished.id)):
            if not field["signed"]:
                _replace(db, field["id"])
                pool_again(db, self._bench, field["sample_id"])


def _replace(db: Database, result_id: int) -> None:
    update(db, "results", result_id, replaced=True)
    output_queue.queue(db, result_id)


def _open_sample(db: Database, sample_id: int | None) -> Sample | None:
    with suppress(ConflictError, NotFoundError):
        return None if sample_id is None else with_room(db, sample_id)
    return None
