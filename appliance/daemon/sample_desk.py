"""What people do to samples. Each method is one transaction."""

from datetime import UTC, datetime

from sqlite_utils import Database

from appliance.daemon.bench import Bench
from appliance.daemon.courier import Courier
from appliance.daemon.placing import ONE_SITTING
from appliance.daemon.reporting import change_objective, change_sample
from appliance.errors import ConflictError, UsageError
from appliance.pipeline.result import Json
from appliance.sources.arrival import Side
from appliance.store import erasing, references, samples
from appliance.store.database import Writer
from appliance.store.objectives import objective_named
from appliance.store.pooled import comparison
from appliance.store.protocols import Recipe
from appliance.store.sample_well import sample_well
from appliance.store.sql import now, update


class SampleDesk:
    """`revision` is that of the sample as its caller last saw it."""

    def __init__(self, bench: Bench, writer: Writer, courier: Courier) -> None:
        self._bench = bench
        self._writer = writer
        self._courier = courier

    def create(self, details: Json, recipe: Recipe, made_by: str, *, collect: bool) -> int:
        with self._writer.transaction() as db:
            sample_id = samples.add_sample(db, details, recipe, made_by)
            if collect:
                samples.collect_into(db, sample_id, datetime.now(UTC) + ONE_SITTING)
            return sample_id

    def change(self, sample_id: int, revision: int, details: Json, made_by: str, objective: str | None = None) -> None:
        """Fields that came or changed meanwhile are no conflict: they overwrite nothing that is given here."""
        with self._writer.transaction() as db:
            sample = _details_as_seen(db, sample_id, revision)
            change_sample(db, self._bench, sample, details, made_by)
            if objective:
                change_objective(db, self._bench, sample, objective_named(db, objective), made_by)

    def choose_reference(self, sample_id: int, revision: int, reference_id: int | None, made_by: str) -> None:
        with self._writer.transaction() as db:
            sample = _details_as_seen(db, sample_id, revision)
            if reference_id == sample.reference_id:
                return
            chosen = None if reference_id is None else references.in_use(db, reference_id)
            if chosen and chosen.assay != sample.assay:
                raise UsageError(f"the reference is of the assay {chosen.assay}, and the sample of {sample.assay}")
            samples.change_details(db, sample_id, reference_id=reference_id)
            name = chosen and chosen.name
            samples.log_event(db, sample_id, made_by, "reference chosen", reference_id=reference_id, name=name)

    def collect(self, sample_id: int, *, collecting: bool, side: Side | None) -> None:
        with self._writer.transaction() as db:
            sample = samples.unsigned(db, sample_id)
            update(db, "samples", sample_id, side=side or sample.side, collects_until=None)
            if collecting:
                samples.collect_into(db, sample_id, datetime.now(UTC) + ONE_SITTING)

    def sign(self, sample_id: int, revision: int, made_by: str) -> None:
        with self._writer.transaction() as db:
            sample = _as_seen(db, sample_id, revision)
            if not sample.pool.pooled:
                raise UsageError("a sample with no counted field cannot be signed")
            assay = self._bench.assay_named(sample.assay)
            kept = {"signed_comparison": comparison(db, sample, assay), "signed_well": sample_well(db, sample, assay)}
            samples.change_details(db, sample_id, signed_at=now(), signed_by=made_by, **kept)
            update(db, "samples", sample_id, collects_until=None)
            samples.log_event(db, sample_id, made_by, "signed", summary=sample.pool.summary, settings=sample.settings)
            self._courier.announce(db, sample_id, "sample.signed")

    def reopen(self, sample_id: int, reason: str, made_by: str) -> None:
        with self._writer.transaction() as db:
            if not samples.get(db, sample_id).signed_at:
                raise ConflictError("the sample is not signed")
            samples.change_details(
                db, sample_id, signed_at=None, signed_by=None, signed_comparison=None, signed_well=None
            )
            samples.log_event(db, sample_id, made_by, "reopened", reason=reason)
            self._courier.announce(db, sample_id, "sample.reopened")

    def delete(self, sample_id: int, revision: int, made_by: str) -> erasing.Deletion:
        with self._writer.transaction() as db:
            _as_seen(db, sample_id, revision)
            count = len(samples.field_ids(db, sample_id))
            deletion = erasing.record(db, made_by, sample_id, count, erasing.delete_sample(db, sample_id))
        erasing.erase_images(self._writer)
        erasing.scrub(self._writer)
        return deletion


def _details_as_seen(db: Database, sample_id: int, revision: int) -> samples.Sample:
    sample = samples.unsigned(db, sample_id)
    if not sample.details_revision <= revision <= sample.revision:
        raise ConflictError("someone else has just changed this sample; look at it again")
    return sample


def _as_seen(db: Database, sample_id: int, revision: int) -> samples.Sample:
    sample = samples.unsigned(db, sample_id)
    if sample.revision != revision:
        raise ConflictError("the sample has changed since you saw it; look at it again")
    return sample
