"""Reads and analyses an arrival, once, and hands it on for filing."""

import hashlib
import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Event

import numpy as np

from appliance.daemon.bench import Bench
from appliance.daemon.filing import Filing, OvertakenError, Taking
from appliance.daemon.pictures import THUMBNAIL_SIDE_PX, as_jpeg
from appliance.daemon.placing import Destination, existing_sample, recipe_for
from appliance.daemon.recognising import recognise
from appliance.errors import RefusalError, ScopesideError, UsageError
from appliance.exports.shown import as_shown
from appliance.imaging.files import read_content
from appliance.imaging.frame import Frame
from appliance.imaging.guard import DecoderLostError, DecodingInterruptedError
from appliance.imaging.guarded_reading import stored_frame
from appliance.pipeline import Analyser, Page, Result, pages_of_bytes
from appliance.sources.arrival import Arrival, UnfinishedError
from appliance.store import captures, fields, samples
from appliance.store.database import STORAGE_ERRORS, Writer, reading
from appliance.store.fields import NewField
from appliance.store.masks import pack_masks, without_masks
from appliance.store.protocols import Recipe

_PASSING = (UnfinishedError, DecodingInterruptedError, ScopesideError, *STORAGE_ERRORS)

log = logging.getLogger(__name__)


class Intake:
    """Pictures are analysed outside any transaction, so that edits never wait for them."""

    def __init__(self, bench: Bench, writer: Writer, stop: Event, check_room: Callable[[], None]) -> None:
        self._bench = bench
        self._writer = writer
        self._stop = stop
        self._check_room = check_room
        self.filing = Filing(bench, writer)

    def take(self, arrival: Arrival, chosen: Destination | None = None) -> list[int]:
        """Gives the ids of the new results."""
        taking = self.begin(arrival, chosen)
        return self.finish(taking, self.analyse(taking))

    def begin(
        self, arrival: Arrival, chosen: Destination | None = None, advance: Callable[[], None] = lambda: None
    ) -> Taking:
        self._check_room()
        content: bytes | RefusalError
        try:
            content = arrival.read()
        except RefusalError as refusal:
            content = refusal
        kept = content if isinstance(content, bytes) else None
        with reading(self._writer.folder) as db:
            same, unfinished = recognise(db, self._writer.folder.images, arrival, kept)
            recipe = recipe_for(db, self._bench, arrival, existing_sample(db, self._bench, arrival, chosen))
        return Taking(arrival, chosen, content, recipe, same, unfinished, advance)

    def analyse(self, taking: Taking) -> list[NewField]:
        """Safe to call for several at once."""
        if taking.same:
            return []
        if self._stop.is_set():
            raise UnfinishedError
        name, content, analyser = taking.arrival.name, taking.content, self._bench.analyser(taking.recipe)
        pages = pages_of_bytes(content, name) if isinstance(content, bytes) else [Page(name, content)]
        try:
            return self._analyse(analyser, pages, may_grow=taking.arrival.may_grow, advance=taking.advance)
        except _PASSING:
            raise
        except Exception as fault:  # a fault of ours on this file must not hold up those behind it
            return self._failed(taking, fault)

    def finish(self, taking: Taking, analysed: list[NewField]) -> list[int]:
        try:
            return self.filing.store(taking, analysed)
        except OvertakenError as overtaken:
            taking = replace(taking, recipe=overtaken.recipe)
            return self.finish(taking, self.analyse(taking))
        except _PASSING:
            raise
        except Exception as fault:
            return self.filing.store(replace(taking, chosen=Destination(None)), self._failed(taking, fault))

    def finish_together(self, analysed: Sequence[tuple[Taking, list[NewField]]]) -> bool:
        """One transaction, which pools each sample once. False, with nothing stored, if one needs `finish`."""
        try:
            self.filing.store_all(analysed)
        except _PASSING:
            raise
        except Exception:
            return False
        return True

    def give_up(self, arrival: Arrival, cause: str) -> None:
        """Keeps the file, unopened, with a failed result."""
        taking = self.begin(arrival)
        self.finish(taking, [] if taking.same else self._failed(taking, RuntimeError(cause)))

    def keep(self, arrival: Arrival, frame: Frame, result: Result, chosen: Destination) -> int:
        """Stores a live frame with the result that was shown for it."""
        self._check_room()
        content = arrival.read()
        new = new_field(replace(result, image_sha256=captures.sha256_of(content)), frame)
        recipe = Recipe(assay=result.assay, method=result.method, settings=result.settings)
        (result_id,) = self.filing.store(Taking(arrival, chosen, content, recipe), [new])
        if arrival.source == "simulator":
            self.filing.forget_simulated()
        return result_id

    def retry(self, result_id: int) -> int:
        """Analyses the kept copy of a refused or failed picture again. The new result takes the old one's place."""
        with reading(self._writer.folder) as db:
            where, old = fields.place_of(db, result_id), fields.load_result(db, result_id)
            held_by = None if where.sample_id is None else samples.get(db, where.sample_id)
            of_folder = captures.objective_of(db, where.capture_id)
        if old.status == "ok":
            raise UsageError("only a refused or failed file can be tried again")
        if old.whole_slide:
            raise UsageError("a whole slide is tried again as a job: POST /api/jobs")
        if where.image_file is None:
            raise UsageError("none of this file could be read; it is taken by itself once it can be, or add it again")
        wanted = _stored_pages(self._writer.folder.images / where.image_file, old)
        settings, objective = (held_by.settings, held_by.objective) if held_by else (old.settings, None)
        recipe = Recipe(assay=old.assay, method=old.method, settings=settings, objective=objective or of_folder)
        analysed = self._analyse(self._bench.analyser(recipe), wanted)
        return self.filing.replace_unanalysed(result_id, analysed)

    def _analyse(
        self,
        analyser: Analyser,
        pages: Iterable[Page],
        *,
        may_grow: bool = False,
        advance: Callable[[], None] = lambda: None,
    ) -> list[NewField]:
        analysed = []
        for page in pages:
            if self._stop.is_set() or (may_grow and not isinstance(page.frame, Frame | DecoderLostError)):
                raise UnfinishedError
            new = new_field(analyser.analyse_page(page), page.frame)
            if new.result.error:
                log.warning("%s: %s", page.name, new.result.error)
            analysed.append(new)
            advance()
        return analysed

    def _failed(self, taking: Taking, fault: Exception) -> list[NewField]:
        page = Page(taking.arrival.name, fault, captures.sha256_of(taking.kept))
        return self._analyse(self._bench.analyser(taking.recipe), [page])


def _stored_pages(copy: Path, old: Result) -> Iterable[Page]:
    """All of a file that gave one result, and else the result's own."""
    if old.pages == 1:
        return pages_of_bytes(read_content(copy), old.image)
    return [stored_page(copy, old)]


def stored_page(copy: Path, old: Result) -> Page:
    """The picture behind a result, or why it cannot be had."""
    frame: Frame | RefusalError
    try:
        frame = stored_frame(copy, old.page, old.pages, to_analyse=True)
    except RefusalError as refusal:
        frame = refusal
    return Page(old.image, frame, old.image_sha256, old.page, old.pages)


def new_field(result: Result, frame: object) -> NewField:
    if result.findings is None or not isinstance(frame, Frame):
        return NewField(result)
    # Of the pixels, not the file: the same picture saved in two formats is still one picture.
    pixels_sha256 = hashlib.sha256(np.ascontiguousarray(frame.pixels).data).hexdigest()
    # Packed at once, as a long stack's masks would not fit in memory.
    masks, result = pack_masks(result.findings), replace(result, findings=without_masks(result.findings))
    return NewField(result, as_jpeg(as_shown(frame, result.findings), THUMBNAIL_SIDE_PX), pixels_sha256, masks)
