"""Measures a few of each instrument's stored fields a day, in the background."""

import logging
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from threading import Event

from sqlite_utils import Database

from appliance.daemon.bench import Bench
from appliance.daemon.health import dust
from appliance.daemon.health.light import light_of
from appliance.daemon.live.loop import FLAT_MARK
from appliance.errors import ScopesideError
from appliance.imaging.files import read_content
from appliance.imaging.focus import blur_px
from appliance.imaging.frame import Array
from appliance.imaging.guarded_reading import stored_frame
from appliance.imaging.reading import open_image
from appliance.sources.arrival import LIVE_SOURCES
from appliance.store import fields, health, totals
from appliance.store.database import STORAGE_ERRORS, Writer, reading
from appliance.store.health import Instrument, Reading, Setup
from appliance.store.sql import Row

MOST_AN_HOUR, MOST_A_DAY = 20, 40
MOST_PIXELS = 25_000_000
BATCH = 200
# Seconds of work are earned by time, and by each new field: a daemon that is taking fields is not idle anyway.
SHARE_OF_TIME, EARNED_BY_A_FIELD_S, MOST_SAVED_S = 0.003, 0.15, 0.5
ONE_OBJECTIVE = 1.2  # times; the objectives of a turret lie further apart
OLDEST_FILE = timedelta(days=730)  # an older date is that of a camera whose clock was never set
SOURCE_NAMES = {"upload": "Uploads", "folder": "Watched folder", "camera": "Camera", "simulator": "Simulator"}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Chosen:
    field: Row
    setup: Setup
    instrument: Instrument | None
    day: str
    hour: int


class Sampler:
    """For one thread."""

    def __init__(self, bench: Bench, writer: Writer, stop: Event) -> None:
        self._bench, self._writer, self._stop = bench, writer, stop
        self._done_with: int | None = None  # the writer's revision
        self._saved_s, self._earned_until_s = 0.0, time.monotonic()
        with reading(writer.folder) as db:
            self._newest = totals.newest_result(db)

    def work(self) -> None:
        """As much as it has earned."""
        if (revision := self._writer.revision) == self._done_with:
            return
        with reading(self._writer.folder) as db:
            newest, now_s = totals.newest_result(db), time.monotonic()
        earned_s = SHARE_OF_TIME * (now_s - self._earned_until_s)
        by_fields_s = EARNED_BY_A_FIELD_S * min(newest - self._newest, MOST_AN_HOUR)
        self._saved_s = min(self._saved_s + earned_s + by_fields_s, max(MOST_SAVED_S, by_fields_s))
        self._newest, self._earned_until_s = newest, now_s
        while self._saved_s > 0 and self._done_with != revision:
            started_s = time.thread_time()
            try:
                if not self.step():
                    self._done_with = revision
            finally:
                self._saved_s -= time.thread_time() - started_s

    def step(self) -> bool:
        """Goes on to the next field that is wanted, and measures it. False if none was left."""
        with reading(self._writer.folder) as db:
            if not (waiting := health.unsampled(db, BATCH)):
                return False
            chosen = next(filter(None, (_if_wanted(db, each) for each in waiting)), None)
        measured = self._try_measuring(chosen) if chosen else None
        # In no transaction of the writer's, or every open page would be drawn again.
        with self._writer.alone() as db:
            if self._stop.is_set() or self._writer.fault():
                return False
            with db.atomic():
                health.note_progress(db, (chosen.field if chosen else waiting[-1])["id"])
                if chosen and measured:
                    _keep(db, chosen, *measured)
        return True

    def _try_measuring(self, chosen: _Chosen) -> tuple[Reading, Array | None] | None:
        try:
            with suppress(ScopesideError, *STORAGE_ERRORS):  # it was deleted meanwhile, or its assay is gone
                return self._measure(chosen)
        except Exception:
            if not self._stop.is_set():  # the end breaks off decoding
                log.exception("result %d is left out of the health page", chosen.field["id"])
        return None

    def _measure(self, chosen: _Chosen) -> tuple[Reading, Array | None]:
        assay, field = self._bench.assay_named(chosen.setup.assay), chosen.field
        with reading(self._writer.folder) as db:
            earlier = dust.unpacked(health.shades(db, chosen.instrument.id) if chosen.instrument else [])
            result = fields.load_result(db, field["id"], objects=False) if assay.sampling else None
        image, started_s = self._writer.folder.images / field["image_file"], time.monotonic()
        if field["source"] in LIVE_SOURCES:  # a file of our own making, which is worth no decoder's process
            frame = open_image(read_content(image)).frame(0)
        else:
            frame = stored_frame(image, 1, field["pages"])
            self._saved_s -= time.monotonic() - started_s  # another process decodes it
        measured = None
        if result and result.findings:  # as if no pixel size had been given, so that only the ruling speaks
            measured = assay.report(result.findings, assay.parse_settings(result.settings), None).pixel_size
        # On a dark ground the light is the sample's own, and dust casts no shadow.
        brightness, evenness = (None, None) if assay.fluorescence else light_of(frame)
        shade = None if assay.fluorescence else dust.shade_of(frame)
        if shade is not None and not dust.is_new_field(shade, earlier):
            shade = None
        specks = None if shade is None else dust.specks_in([*earlier, shade][-dust.FIELDS :])
        count, um_per_px = None if specks is None else len(specks), measured.um_per_px if measured else None
        return Reading(blur_px(frame.eight_bit), brightness, evenness, count, um_per_px), shade


def _if_wanted(db: Database, field: Row) -> _Chosen | None:
    if not field["is_usable"] or field["width"] * field["height"] > MOST_PIXELS:
        return None
    source = field["origin"] or SOURCE_NAMES[field["source"]]
    if field["source"] in LIVE_SOURCES and field["image"].endswith(f"{FLAT_MARK}.png"):
        source += ", with a flat field"
    setup = Setup(source, field["assay"], field["objective"] or "", field["width"], field["height"])
    instrument = next((each for each in health.instruments_of(db, setup) if _fits(each, field["um_per_px"])), None)
    moment = _pictured_at(field)
    day = moment.date().isoformat()
    hours = health.hours_read(db, instrument.id, day) if instrument else []
    is_enough = len(hours) >= MOST_A_DAY or hours.count(moment.hour) >= MOST_AN_HOUR
    return None if is_enough else _Chosen(field, setup, instrument, day, moment.hour)


def _fits(instrument: Instrument, um_per_px: float | None) -> bool:
    """A field without a scale goes with the last one used: it may be too blurred to show its ruling."""
    if instrument.objective or not (instrument.um_per_px and um_per_px):
        return True
    return 1 / ONE_OBJECTIVE < um_per_px / instrument.um_per_px < ONE_OBJECTIVE


def _pictured_at(field: Row) -> datetime:
    """In the box's time zone. Files may have waited in their folder for days."""
    taken = datetime.fromisoformat(field["taken_at"]).astimezone()
    waited = timedelta(seconds=taken.timestamp() - (field["modified_ns"] or 0) / 1e9)
    return (taken - waited).astimezone() if timedelta(0) < waited < OLDEST_FILE else taken


def _keep(db: Database, chosen: _Chosen, measured: Reading, shade: Array | None) -> None:
    instrument_id = chosen.instrument.id if chosen.instrument else health.add_instrument(db, chosen.setup)
    health.note_use(db, instrument_id, chosen.field["id"], chosen.field["um_per_px"])
    health.add_reading(db, instrument_id, chosen.day, chosen.hour, measured)
    if shade is not None:
        health.add_shade(db, instrument_id, chosen.field["id"], dust.packed(shade), dust.FIELDS)
