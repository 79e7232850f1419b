"""Staging stored fields with a taught method."""

from collections.abc import Sequence

from sqlite_utils import Database

from appliance.daemon.bench import Bench
from appliance.daemon.reporting import pool_again, report_field
from appliance.errors import ConflictError, UsageError
from appliance.pipeline.review import StageRemaining, replay
from appliance.store import fields, samples
from appliance.store.database import Writer
from appliance.store.pooled import pooled_ids
from appliance.teach.examples import made_by, staging_of
from appliance.teach.shelf import Shelf


class StagingDesk:
    def __init__(self, bench: Bench, writer: Writer) -> None:
        self._bench = bench
        self._writer = writer

    def shelf(self, assay: str) -> Shelf:
        return Shelf(self._bench.assay_named(assay), self._writer.folder)

    def stage_sample(self, sample_id: int, method: str, made_by: str) -> int:
        """Gives the number of objects that got a stage. It overwrites none, so it needs no revision."""
        with self._writer.transaction() as db:
            ids = pooled_ids(db, samples.unsigned(db, sample_id))
            return self._stage(db, ids, sample_id, method, made_by)

    def stage_field(self, result_id: int, method: str, made_by: str) -> int:
        with self._writer.transaction() as db:
            place = fields.place_of(db, result_id)
            if place.replaced:
                raise ConflictError("this file has a newer result")
            return self._stage(db, [result_id], place.sample_id, method, made_by)

    def _stage(self, db: Database, ids: Sequence[int], sample_id: int | None, method: str, by: str) -> int:
        count = sum(self._stage_one(db, each, method, by) for each in ids)
        pool_again(db, self._bench, sample_id)
        return count

    def _stage_one(self, db: Database, result_id: int, method: str, by: str) -> int:
        machine, log = fields.load_result(db, result_id, objects=False), fields.edits_of(db, result_id)
        model = self.shelf(machine.assay).model(method)
        if machine.findings is None:
            raise UsageError("this file was not analysed, so there is nothing to stage")
        if not model.card.is_usable:
            raise UsageError(f"{method} did not pass its check, so it stages nothing")
        if model.card.assay != machine.assay or not made_by(model.card.networks, machine.model_sha256):
            raise UsageError(f"{machine.image} was measured by other networks than {method} was taught with")
        findings, staging = replay(machine.findings, log)[0], staging_of(self._bench.assay_named(machine.assay))
        verdicts = model.verdicts(model.with_own_classes(findings, staging), staging)
        if not any(each.stage for each in verdicts.values()):
            return 0
        edit = StageRemaining(kind="stage_remaining", method=model.name, sha256=model.sha256, verdicts=verdicts)
        report_field(db, self._bench, result_id, machine, [*log, edit], machine.settings)
        fields.log_event(db, result_id, by, "edited", edit.model_dump(mode="json"))
        return sum(each.stage is not None for each in verdicts.values())
