"""Turns an arrival into stored results, once."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from threading import Event

from appliance.daemon.bench import Bench
from appliance.daemon.pictures import THUMBNAIL_SIDE_PX, as_jpeg
from appliance.errors import RefusalError
from appliance.imaging.frame import Frame
from appliance.pipeline import Page, pages_of_bytes
from appliance.sources.arrival import Arrival, UnfinishedError, WatchedFile
from appliance.sources.partial_files import check_jpeg_is_filled, is_completed_by
from appliance.store.reader import Capture, Reader
from appliance.store.writer import STORAGE_ERRORS, NewResult, Writer

SIMULATED_KEPT = 200  # so that a forgotten demo cannot fill a disk

log = logging.getLogger(__name__)


class Intake:
    def __init__(self, bench: Bench, reader: Reader, writer: Writer, stop: Event) -> None:
        self._bench = bench
        self._reader = reader
        self._writer = writer
        self._stop = stop

    def take(self, arrival: Arrival) -> None:
        content, pages = read(arrival)
        unfinished = None
        if arrival.file:
            same, unfinished = self._recognise(arrival.file, content)
            if same:
                self._writer.mark_taken(arrival.file, same.id, unfinished)
                return
        try:
            self._store(arrival, content, pages, unfinished)
        except (UnfinishedError, *STORAGE_ERRORS):
            raise
        except Exception as fault:  # a fault of ours on this file must not hold up those behind it
            self._store(arrival, content, [Page(arrival.name, fault)], unfinished)
        if arrival.source == "simulator":
            self._writer.forget_simulated(SIMULATED_KEPT)

    def _store(self, arrival: Arrival, content: bytes | None, pages: Iterable[Page], replaces: Capture | None) -> None:
        with self._bench.lock:
            results = [self._analyse(page, arrival) for page in pages]
            self._writer.add_capture(arrival, content, results, replaces)
        for new in results:
            if new.result.error:
                log.warning("%s: %s", arrival.name, new.result.error)

    def _recognise(self, file: WatchedFile, content: bytes | None) -> tuple[Capture | None, Capture | None]:
        """The capture that already holds this file, and the one that holds it half-written."""
        for capture in self._reader.captures_of(file, unmodified=True):
            if capture.holds(content):
                return capture, None
        for capture in self._reader.captures_of(file):
            if self._is_start_of(capture, content):
                # A stalled copy over a file that was already taken ends where it began.
                before = self._reader.capture_before(capture)
                return before if before and before.holds(content) else None, capture
        return None, None

    def _analyse(self, page: Page, arrival: Arrival) -> NewResult:
        if self._stop.is_set() or (arrival.may_grow and not isinstance(page.frame, Frame)):
            raise UnfinishedError
        result = self._bench.analyser.analyse_page(page)
        if result.status != "ok" or not isinstance(page.frame, Frame):
            return NewResult(result)
        return NewResult(
            result, as_jpeg(page.frame, THUMBNAIL_SIDE_PX), bool(self._bench.missing_from(result.settings))
        )

    def _is_start_of(self, capture: Capture, content: bytes | None) -> bool:
        if capture.image_file is None:
            return True
        with suppress(FileNotFoundError):
            stored = (self._reader.folder.images / capture.image_file).read_bytes()
            return content is not None and content != stored and is_completed_by(stored, content)
        return False


def read(arrival: Arrival) -> tuple[bytes | None, Iterable[Page]]:
    """Its bytes, if they can be had, and its pages, each decoded when it is asked for."""
    content = None
    try:
        content = arrival.read()
        check_jpeg_is_filled(content)
    except RefusalError as refusal:
        return content, [Page(arrival.name, refusal)]
    return content, pages_of_bytes(content, arrival.name)
