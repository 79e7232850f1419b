"""What people do to single fields. Each method is one transaction."""

from sqlite_utils import Database

from appliance.daemon.bench import Bench, contradicted
from appliance.daemon.overlaps import note_overlaps
from appliance.daemon.placing import Destination, with_room
from appliance.daemon.reporting import change_field_settings, complete_field, complete_sample, pool_again, report_field
from appliance.errors import ConflictError, UsageError
from appliance.pipeline.result import Json
from appliance.pipeline.review import Edit, as_logged, check_edit, replay
from appliance.store import erasing, fields, samples
from appliance.store.database import Writer
from appliance.store.sql import update

FIELDS_PER_TRANSACTION = 100


class FieldDesk:
    """`revision` is that of the field as its caller last saw it."""

    def __init__(self, bench: Bench, writer: Writer) -> None:
        self._bench = bench
        self._writer = writer

    def edit(self, result_id: int, revision: int, edit: Edit, made_by: str) -> None:
        with self._writer.transaction() as db:
            place = _as_seen(db, result_id, revision)
            machine, log = fields.load_result(db, result_id, objects=False), fields.edits_of(db, result_id)
            if machine.findings is None:
                raise UsageError("this file was not analysed, so there is nothing to edit")
            assay = self._bench.assay_named(machine.assay)
            check_edit(edit, *replay(machine.findings, log), assay)
            edit = as_logged(edit, assay)
            report_field(db, self._bench, result_id, machine, [*log, edit], machine.settings)
            fields.log_event(db, result_id, made_by, "edited", edit.model_dump(mode="json", exclude_defaults=True))
            pool_again(db, self._bench, place.sample_id)

    def change_settings(self, result_id: int, revision: int, values: Json, made_by: str) -> None:
        with self._writer.transaction() as db:
            if _as_seen(db, result_id, revision).sample_id is not None:
                raise UsageError("a field has its sample's settings; change them there, or move the field out")
            change_field_settings(db, self._bench, result_id, values, made_by)

    def move(self, result_id: int, revision: int, to: Destination, made_by: str, *, adopt_settings: bool) -> None:
        with self._writer.transaction() as db:
            place = _as_seen(db, result_id, revision)
            side = to.side or place.side
            if to.sample_id != place.sample_id:
                if place.sample_id is not None:
                    samples.log_event(db, place.sample_id, made_by, "field moved out", result_id=result_id)
                if to.sample_id is not None:
                    self._join(db, result_id, with_room(db, to.sample_id), made_by, adopt_settings=adopt_settings)
            update(db, "results", result_id, sample_id=to.sample_id, side=side)
            fields.log_event(
                db, result_id, made_by, "moved", {"from": place.sample_id, "to": to.sample_id, "side": side}
            )
            for sample_id in {place.sample_id, to.sample_id}:
                pool_again(db, self._bench, sample_id)

    def delete(self, result_id: int, revision: int, made_by: str) -> erasing.Deletion:
        with self._writer.transaction() as db:
            sample_id = _as_seen(db, result_id, revision).sample_id
            deletion = erasing.record(db, made_by, None, 1, erasing.delete_fields(db, [result_id]))
            if sample_id is not None:
                samples.log_event(db, sample_id, made_by, "field deleted", result_id=result_id)
            pool_again(db, self._bench, sample_id)
        erasing.erase_images(self._writer)
        erasing.scrub(self._writer)
        return deletion

    def answer(self, values: Json, made_by: str, *, complete_waiting: bool) -> None:
        """The bench's facts hold for fields to come, and for earlier ones only where they had no value."""
        with self._writer.transaction() as db:
            self._bench.answer(db, values, made_by)
            waiting = fields.awaiting_settings(db, self._bench.assay.name) if complete_waiting else []
            collecting = samples.collecting(db)
            if complete_waiting and collecting and collecting.assay == self._bench.assay.name:
                complete_sample(db, self._bench, collecting, made_by)
        for start in range(0, len(waiting), FIELDS_PER_TRANSACTION):
            with self._writer.transaction() as db:
                for result_id in waiting[start : start + FIELDS_PER_TRANSACTION]:
                    complete_field(db, self._bench, result_id, made_by)

    def _join(
        self, db: Database, result_id: int, sample: samples.Sample, made_by: str, *, adopt_settings: bool
    ) -> None:
        field = fields.listing(db, result_id)
        if field["assay"] != sample.assay:
            raise UsageError(f"the field is of the assay {field['assay']}, and the sample of {sample.assay}")
        keys = contradicted(self._bench.assay_named(sample.assay), field["settings"], sample.settings)
        if keys and not adopt_settings:
            told = "; ".join(
                f"its {key} is {field['settings'][key]}, the sample's {sample.settings[key]}" for key in keys
            )
            raise ConflictError(f"the field can only join with the sample's settings: {told}")
        change_field_settings(db, self._bench, result_id, sample.settings, made_by)
        note_overlaps(db, [result_id], sample.id)
        samples.log_event(db, sample.id, made_by, "field moved in", result_id=result_id)


def _as_seen(db: Database, result_id: int, revision: int) -> fields.Place:
    place = fields.place_of(db, result_id)
    if place.sample_id is not None:
        samples.unsigned(db, place.sample_id)
    if place.replaced:
        raise ConflictError("this file has a newer result")
    if place.revision != revision:
        raise ConflictError("someone else has just changed this field, so this change was not made")
    return place
