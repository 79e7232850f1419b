"""Keeps every well graded against its slide's controls as they are now."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from sqlite_utils import Database

from appliance.daemon.bench import Bench
from appliance.daemon.raw_pictures import measure_range
from appliance.daemon.reporting import change_field_settings, change_sample
from appliance.errors import RefusalError
from appliance.sources.arrival import LIVE_SOURCES
from appliance.store import fields, raw_values, slide_changes, slides
from appliance.store.database import Writer
from appliance.store.fields import PROGRAM
from appliance.store.slide_controls import NO_CONTROLS, check_controls, controls_of, filled_wells


class GradingWriter(Writer):
    """Grades again at the end of each transaction that touched a slide, so no reader ever sees a stale grade.

    It takes the place of `writer`. `exposure` tells how the camera is set just now.
    """

    def __init__(self, writer: Writer, bench: Bench) -> None:
        with writer.alone() as db:
            super().__init__(writer.folder, db)
            slide_changes.watch(db)
        self._bench = bench
        self.exposure: Callable[[], str] | None = None

    @contextmanager
    def transaction(self) -> Iterator[Database]:
        with super().transaction() as db:
            yield db
            changes = slide_changes.noted(db)
            self._note_exposures(db, changes.new_fields)
            for field in fields.listed(db, changes.fields_moved_out):
                controls = controls_of(self._bench.assay_named(field["assay"]))
                change_field_settings(db, self._bench, field["id"], NO_CONTROLS.as_settings(controls), PROGRAM)
            for slide_id in changes.slides:
                self._measure_ranges(db, slide_id)
                self._grade(db, slide_id)
            # Grading notes its own slides again, and changes no signal.
            slide_changes.forget(db)

    def _note_exposures(self, db: Database, new_fields: list[int]) -> None:
        if self.exposure:
            for field in fields.listed(db, new_fields):
                if field["source"] in LIVE_SOURCES and self._bench.assay_named(field["assay"]).controls:
                    raw_values.save_exposure(db, field["id"], self.exposure())

    def _measure_ranges(self, db: Database, slide_id: int) -> None:
        for field in fields.listed(db, raw_values.unmeasured(db, slide_id)):
            if image_file := fields.place_of(db, field["id"]).image_file:
                with suppress(RefusalError):  # a copy that was lost tells nothing
                    measured = measure_range(self.folder.images / image_file, field["page"], field["pages"])
                    raw_values.save_range(db, field["id"], measured)

    def _grade(self, db: Database, slide_id: int) -> None:
        assay = self._bench.assay_named(slides.get(db, slide_id).recipe.assay)
        wells = filled_wells(db, slide_id)
        settings = check_controls(db, assay, wells).as_settings(controls_of(assay))
        for each in wells:
            if not each.sample.signed_at:
                change_sample(db, self._bench, each.sample, {"settings": settings}, PROGRAM)
