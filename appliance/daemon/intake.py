"""Turns an arrival into stored results, once."""

import hashlib
import logging
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from threading import Event

import numpy as np
from sqlite_utils import Database

from appliance.daemon.bench import Bench
from appliance.daemon.overlaps import note_overlaps
from appliance.daemon.pictures import THUMBNAIL_SIDE_PX, as_jpeg
from appliance.daemon.placing import Destination, existing_sample, place, with_room
from appliance.daemon.reporting import pool_again, save_field
from appliance.errors import ConflictError, NotFoundError, RefusalError, ScopesideError, UsageError
from appliance.exports.shown import as_shown
from appliance.imaging.files import printable, read_content
from appliance.imaging.frame import Frame
from appliance.pipeline import Analyser, Page, Result, pages_of_bytes, report_again
from appliance.pipeline.review import Review
from appliance.sources.arrival import LIVE_SOURCES, Arrival, Side, UnfinishedError, WatchedFile
from appliance.sources.partial_files import is_completed_by
from appliance.store import captures, erasing, fields, samples, slide_copies, slide_jobs
from appliance.store.captures import Capture
from appliance.store.database import STORAGE_ERRORS, Writer, reading
from appliance.store.fields import NewField
from appliance.store.masks import pack_masks, without_masks
from appliance.store.protocols import Recipe
from appliance.store.samples import Sample
from appliance.store.slide_jobs import SlideJob
from appliance.store.sql import update

SIMULATED_SAMPLES_KEPT = 10  # so that a forgotten demo cannot fill a disk
OVERTAKEN = "a setting that shapes the findings changed while this picture was analysed; try again"

log = logging.getLogger(__name__)


class Intake:
    """Pictures are analysed outside any transaction, so that edits never wait for them."""

    def __init__(self, bench: Bench, writer: Writer, stop: Event) -> None:
        self._bench = bench
        self._writer = writer
        self._stop = stop

    def take(self, arrival: Arrival, chosen: Destination | None = None) -> list[int]:
        """Gives the ids of the new results."""
        content, pages = _read(arrival)
        with reading(self._writer.folder) as db:
            same, unfinished = self._recognise(db, arrival.file, content) if arrival.file else (None, None)
            recipe = existing_sample(db, self._bench, arrival, chosen) or self._bench.recipe(db)
        if same and arrival.file:
            with self._writer.transaction() as db:
                self._mark_taken(db, arrival.file, same.id, unfinished)
            return []
        analyser = self._bench.analyser(recipe)
        try:
            analysed = self._analyse(analyser, pages, may_grow=arrival.may_grow)
            ids = self._store(arrival, content, analysed, chosen, unfinished)
        except (UnfinishedError, ScopesideError, *STORAGE_ERRORS):
            raise
        except Exception as fault:  # a fault of ours on this file must not hold up those behind it
            failed = self._analyse(analyser, [Page(arrival.name, fault)])
            ids = self._store(arrival, content, failed, Destination(None), unfinished)
        return ids

    def keep(self, arrival: Arrival, frame: Frame, result: Result, chosen: Destination) -> int:
        """Stores a live frame with the result that was shown for it."""
        content = arrival.read()
        new = _new_field(replace(result, image_sha256=captures.sha256_of(content)), frame)
        (result_id,) = self._store(arrival, content, [new], chosen, None)
        if arrival.source == "simulator":
            self._forget_simulated()
        return result_id

    def retry(self, result_id: int) -> int:
        """Analyses the kept copy of a refused or failed picture again. The new result takes the old one's place."""
        with reading(self._writer.folder) as db:
            where, old = fields.place_of(db, result_id), fields.load_result(db, result_id)
            held_by = None if where.sample_id is None else samples.get(db, where.sample_id)
        if old.status == "ok":
            raise UsageError("only a refused or failed file can be tried again")
        if old.whole_slide:
            raise UsageError("a whole slide is tried again as a job: POST /api/jobs")
        if where.image_file is None:
            raise UsageError("none of this file could be read; it is taken by itself once it can be, or add it again")
        pages = pages_of_bytes(read_content(self._writer.folder.images / where.image_file), old.image)
        wanted = islice(pages, old.page - 1, old.page) if old.pages > 1 else pages
        settings, objective = (held_by.settings, held_by.objective) if held_by else (old.settings, None)
        recipe = Recipe(assay=old.assay, method=old.method, settings=settings, objective=objective)
        analysed = self._analyse(self._bench.analyser(recipe), wanted)
        with self._writer.transaction() as db:
            where = fields.place_of(db, result_id)
            if where.replaced:
                raise ConflictError("this file already has a newer result")
            update(db, "results", result_id, replaced=True)
            sample = None if where.sample_id is None else samples.unsigned(db, where.sample_id)
            return self._add(db, where.capture_id, analysed, sample, where.side, keep_settings=True)[0]

    def start_job(
        self, arrival: Arrival, copy: Path, sha256: str, recipe: Recipe, chosen: Destination | None
    ) -> int | None:
        """Takes over a whole slide's copy, unless it is of a watched file that was taken before."""
        with self._writer.transaction() as db:
            earlier = captures.captures_of(db, arrival.file, unmodified=True) if arrival.file else []
            broken = next((each for each in earlier if each.sha256 != sha256 and _was_broken(db, each)), None)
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
        if before and _was_broken(db, before):
            self._retire(db, before, job.capture_id)
        for old in fields.listed(db, [job.replaces] if job.replaces else []):
            if not old["signed"]:
                update(db, "results", old["id"], replaced=True)
                pool_again(db, self._bench, old["sample_id"])
        return self._add(db, job.capture_id, [new], _open_sample(db, job.sample_id), job.side, keep_settings=True)

    def _analyse(self, analyser: Analyser, pages: Iterable[Page], *, may_grow: bool = False) -> list[NewField]:
        analysed = []
        for page in pages:
            if self._stop.is_set() or (may_grow and not isinstance(page.frame, Frame)):
                raise UnfinishedError
            new = _new_field(analyser.analyse_page(page), page.frame)
            if new.result.error:
                log.warning("%s: %s", page.name, new.result.error)
            analysed.append(new)
        return analysed

    def _store(
        self,
        arrival: Arrival,
        content: bytes | None,
        analysed: list[NewField],
        chosen: Destination | None,
        unfinished: Capture | None,
    ) -> list[int]:
        with self._writer.transaction() as db:
            sample, side = place(db, self._bench, arrival, chosen)
            capture_id = captures.add_capture(db, self._writer.folder.images, arrival, content)
            ids = self._add(db, capture_id, analysed, sample, side)
            if arrival.file:
                self._mark_taken(db, arrival.file, capture_id, unfinished)
            return ids

    def _add(
        self,
        db: Database,
        capture_id: int,
        analysed: list[NewField],
        sample: Sample | None,
        side: Side,
        *,
        keep_settings: bool = False,
    ) -> list[int]:
        """The sample or its settings may have changed during the analysis; those that hold now are applied."""
        assay = self._bench.assay_named(analysed[0].result.assay)
        sample_id, settings = None, analysed[0].result.settings
        if sample and sample.assay == assay.name:
            sample_id, settings = sample.id, sample.settings
        elif assay is self._bench.assay and not keep_settings:
            settings = self._bench.settings(db)
        ids = []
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
        # The camera's fields were judged before they were taken, with the stage's track.
        if sample_id is not None and fields.place_of(db, ids[0]).source not in LIVE_SOURCES:
            note_overlaps(db, ids, sample_id)
        pool_again(db, self._bench, sample_id)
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
                update(db, "results", field["id"], replaced=True)
                pool_again(db, self._bench, field["sample_id"])

    def _recognise(
        self, db: Database, file: WatchedFile, content: bytes | None
    ) -> tuple[Capture | None, Capture | None]:
        """The capture that already holds this file, and the one that holds it half-written."""
        sha256 = captures.sha256_of(content)
        for capture in captures.captures_of(db, file, unmodified=True):
            if capture.sha256 == sha256:
                return capture, None
        for capture in captures.captures_of(db, file):
            if self._is_start_of(capture, content):
                # A stalled copy over a file that was already taken ends where it began.
                before = captures.capture_before(db, capture)
                return before if before and before.sha256 == sha256 else None, capture
        return None, None

    def _is_start_of(self, capture: Capture, content: bytes | None) -> bool:
        if capture.image_file is None:
            return capture.sha256 is None
        with suppress(RefusalError):  # it is gone, or is a whole slide
            stored = read_content(self._writer.folder.images / capture.image_file)
            return content is not None and content != stored and is_completed_by(stored, content)
        return False

    def _forget_simulated(self) -> None:
        with self._writer.transaction() as db:
            if captures.sources(db) == {"simulator"}:  # real samples are out of its reach
                for sample_id in samples.beyond_newest(db, SIMULATED_SAMPLES_KEPT):
                    erasing.delete_sample(db, sample_id)
        erasing.erase_images(self._writer)


def _open_sample(db: Database, sample_id: int | None) -> Sample | None:
    with suppress(ConflictError, NotFoundError):
        return None if sample_id is None else with_room(db, sample_id)
    return None


def _was_broken(db: Database, capture: Capture) -> bool:
    """Whether it was refused, and not as a sound slide that lacks a pixel size or was cancelled."""
    results = fields.listed(db, fields.ids_of_capture(db, capture.id))
    return bool(results) and all(
        each["status"] != "ok" and (not each.get("whole_slide") or "damaged" in each["error"]) for each in results
    )


def _new_field(result: Result, frame: object) -> NewField:
    if result.findings is None or not isinstance(frame, Frame):
        return NewField(result)
    # Of the pixels, not the file: the same picture saved in two formats is still one picture.
    pixels_sha256 = hashlib.sha256(np.ascontiguousarray(frame.pixels).data).hexdigest()
    # Packed at once, as a long stack's masks would not fit in memory.
    masks, result = pack_masks(result.findings), replace(result, findings=without_masks(result.findings))
    return NewField(result, as_jpeg(as_shown(frame, result.findings), THUMBNAIL_SIDE_PX), pixels_sha256, masks)


def _read(arrival: Arrival) -> tuple[bytes | None, Iterable[Page]]:
    """Its bytes, if they can be had, and its pages, each decoded when it is asked for."""
    try:
        content = arrival.read()
    except RefusalError as refusal:
        return None, [Page(arrival.name, refusal)]
    return content, pages_of_bytes(content, arrival.name)
