"""Which sample a new picture belongs to."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from sqlite_utils import Database

from appliance.config.folder import Folder
from appliance.daemon.bench import Bench, contradicted
from appliance.errors import ConflictError
from appliance.sources.arrival import Arrival, NamedSample, Side
from appliance.store import protocols, samples
from appliance.store.fields import PROGRAM
from appliance.store.protocols import Recipe
from appliance.store.samples import Sample
from appliance.store.sql import stamp

# A filled chamber dries within minutes, so a picture this much later is of another filling, or another person's.
ONE_SITTING = timedelta(hours=2)
MOST_FIELDS = 500  # each new field pools them all again


@dataclass(frozen=True)
class Destination:
    """A sample that a person chose, or with None, that it is to be in no sample."""

    sample_id: int | None
    side: Side | None = None


def with_room(db: Database, sample_id: int) -> Sample:
    sample = samples.unsigned(db, sample_id)
    if _is_full(db, sample):
        raise ConflictError(f"a sample holds at most {MOST_FIELDS} fields; start another")
    return sample


def existing_sample(db: Database, bench: Bench, arrival: Arrival, chosen: Destination | None) -> Sample | None:
    if chosen:
        return None if chosen.sample_id is None else with_room(db, chosen.sample_id)
    named, collecting = arrival.sample, samples.collecting(db)
    is_meant = collecting and (named is None or named.name == collecting.name)
    if collecting and is_meant and not _is_full(db, collecting) and _suits(db, bench, collecting, arrival.folder):
        return collecting
    return _continued(db, bench, named, bench.recipe_of(db, arrival.folder)) if named else None


def recipe_for(db: Database, bench: Bench, arrival: Arrival, sample: Sample | None) -> Recipe:
    """Its sample's, or else its folder's."""
    if sample is None:
        return bench.recipe_of(db, arrival.folder)
    objective = sample.objective or (arrival.folder and bench.recipe_of(db, arrival.folder).objective)
    return Recipe(assay=sample.assay, method=sample.method, settings=sample.settings, objective=objective or None)


def place(db: Database, bench: Bench, arrival: Arrival, chosen: Destination | None) -> tuple[Sample | None, Side]:
    """Starts a sample where the arrival names one that cannot be continued."""
    sample, named = existing_sample(db, bench, arrival, chosen), arrival.sample
    if sample is None and named and not chosen:
        sample = _started(db, bench, named, arrival.folder)
    if sample is None:
        return None, 1
    if sample.collecting:
        samples.collect_into(db, sample.id, datetime.now(UTC) + ONE_SITTING)
    if named:
        samples.note_picture(db, sample.id, named.pictured_at)
    return sample, (chosen and chosen.side) or (named and named.side) or sample.side


def _suits(db: Database, bench: Bench, sample: Sample, folder: Folder | None) -> bool:
    """Whether it agrees with all that the folder says of its pictures. Another microscope's are not collected."""
    if folder is None:
        return True
    own = bench.recipe_of(db, folder)
    agreements = (
        folder.protocol in (None, sample.protocol),
        sample.assay == own.assay or not (folder.assay or folder.method or folder.settings),
        folder.method in (None, sample.method),
        all(sample.settings.get(key) == own.settings[key] for key in folder.settings),
        sample.objective is None or folder.um_per_px in (None, sample.objective.um_per_px),
    )
    return all(agreements)


def _continued(db: Database, bench: Bench, named: NamedSample, recipe: Recipe) -> Sample | None:
    span = named.pictured_at - ONE_SITTING, named.pictured_at + ONE_SITTING
    sample = samples.named_by_source(db, named.key, recipe.assay, *span)
    if sample is None or sample.signed_at or _is_full(db, sample):
        return None
    # A new dilution at the bench means a new mixture; a corrected one in the sample does not.
    differs = contradicted(bench.assay_named(recipe.assay), sample.settings, recipe.settings)
    return None if differs and protocols.was_answered_after(db, sample.assay, sample.created_at) else sample


def _started(db: Database, bench: Bench, named: NamedSample, folder: Folder | None) -> Sample:
    details = {"name": named.name, "source_key": named.key, "counted_at": stamp(named.pictured_at)}
    protocol = {"protocol": folder.protocol if folder else None}
    return samples.get(db, samples.add_sample(db, details | protocol, bench.recipe_of(db, folder), PROGRAM))


def _is_full(db: Database, sample: Sample) -> bool:
    return len(samples.field_ids(db, sample.id)) >= MOST_FIELDS
