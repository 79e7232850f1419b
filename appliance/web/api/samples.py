"""Samples. Each route that changes one answers with the sample as it then is."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from appliance.exports.confirmations import confirmed_patterns
from appliance.pipeline.causes import carried_up
from appliance.pipeline.result import Json
from appliance.sources.arrival import Side
from appliance.store import erasing, fields, samples
from appliance.store.erasing import Deletion
from appliance.store.reviewed import sample_sizes
from appliance.store.samples import Sample, SampleEvent
from appliance.store.search import Moment, SampleSearch, find_samples
from appliance.store.sql import LAST_ID, stamp
from appliance.web.api import references, study
from appliance.web.api.common import (
    Act,
    Body,
    Change,
    Id,
    Name,
    NamedAct,
    OptionalName,
    PathId,
    SettingValues,
    Sizes,
    TheStation,
)
from appliance.web.api.results import ListedResult

Notes = Annotated[str, Field(max_length=5000)]

router = APIRouter(tags=["samples"])
router.include_router(study.router)
router.include_router(references.router)


class ListedSample(Sample):
    confirmed_pattern: str | None = Field(description="A person's word on its slide, which outranks the summary's.")


class SampleList(BaseModel):
    total: int
    samples: list[ListedSample]


class WholeSample(Sample):
    fields: list[ListedResult] = Field(description="Oldest first.")
    history: list[SampleEvent]
    field_warnings: list[str] = Field(description="Those of its pooled fields that `pool.warnings` does not repeat.")


class DeletionList(BaseModel):
    deletions: list[Deletion]


class NewSample(Act):
    """What is left out of assay, method and settings comes from the protocol, or else from the bench."""

    name: Name
    culture: OptionalName = ""
    operator: OptionalName = ""
    notes: Notes = ""
    counted_at: Moment | None = None
    protocol: str | None = None
    assay: str | None = None
    method: str | None = None
    objective: str | None = Field(None, description="A saved objective's name. Empty for none, whatever the protocol.")
    settings: SettingValues = Field(default_factory=dict)
    collect: bool = Field(False, description="Send new pictures that name no sample to this one.")


class SampleChange(Change):
    """Only what is given changes."""

    name: Name | None = None
    culture: OptionalName | None = None
    operator: OptionalName | None = None
    notes: Notes | None = None
    counted_at: Moment | None = None
    objective: Name | None = Field(None, description="Corrects the pixel size of all its fields.")
    settings: SettingValues = Field(default_factory=dict)


class Collecting(Body):
    collecting: bool = True
    side: Side | None = None


class ReferenceChoice(Change):
    reference_id: Id | None = Field(description="Null for none.")


class Signature(NamedAct, Change):
    pass


class Reopening(NamedAct):
    reason: Name


@router.get("/samples")
def find(station: TheStation, search: Annotated[SampleSearch, Query()]) -> SampleList:
    """Newest first."""
    with station.reading() as db:
        total, ids = find_samples(db, search)
        confirmed = confirmed_patterns(db, station.bench.assay_named)
        listed = [ListedSample(**dict(each), confirmed_pattern=confirmed(each)) for each in samples.listed(db, ids)]
        return SampleList(total=total, samples=listed)


@router.post("/samples")
def create(station: TheStation, body: NewSample) -> WholeSample:
    with station.reading() as db:
        recipe = station.bench.recipe_after(db, body.protocol, body.assay, body.method, body.settings, body.objective)
    details = _details(body) | {"protocol": body.protocol}
    return sample(station, station.samples.create(details, recipe, body.by, collect=body.collect))


@router.get("/samples/{sample_id}")
def sample(station: TheStation, sample_id: PathId) -> WholeSample:
    with station.reading() as db:
        found, listed = samples.get(db, sample_id), fields.listed(db, samples.field_ids(db, sample_id))
        of_pooled = carried_up([each["warnings"] for each in listed if each["id"] not in found.pool.not_pooled])
        more = {
            "fields": listed,
            "history": samples.history(db, sample_id),
            "field_warnings": [each for each in of_pooled if each not in found.pool.warnings],
        }
        return WholeSample.model_validate(dict(found) | more)


@router.get("/samples/{sample_id}/sizes")
def pooled_sizes(station: TheStation, sample_id: PathId) -> Sizes:
    with station.reading() as db:
        found = samples.get(db, sample_id)
        gate = station.bench.assay_named(found.assay).size_gate
        return Sizes(sizes=sample_sizes(db, found, gate) if gate else [])


@router.patch("/samples/{sample_id}")
def change(station: TheStation, sample_id: PathId, body: SampleChange) -> WholeSample:
    """New settings reach all its fields, whose edits stay."""
    station.samples.change(
        sample_id, body.revision, _details(body) | {"settings": body.settings}, body.by, body.objective
    )
    return sample(station, sample_id)


@router.post("/samples/{sample_id}/collect")
def collect(station: TheStation, sample_id: PathId, body: Collecting) -> WholeSample:
    """Starts or stops sending new pictures to it, and says which side of the chamber or slide they are of."""
    station.samples.collect(sample_id, collecting=body.collecting, side=body.side)
    return sample(station, sample_id)


@router.post("/samples/{sample_id}/reference")
def choose_reference(station: TheStation, sample_id: PathId, body: ReferenceChoice) -> WholeSample:
    """What it is compared with, on its page and in its report."""
    station.samples.choose_reference(sample_id, body.revision, body.reference_id, body.by)
    return sample(station, sample_id)


@router.post("/samples/{sample_id}/sign")
def sign(station: TheStation, sample_id: PathId, body: Signature) -> WholeSample:
    """Locks it and its fields."""
    station.samples.sign(sample_id, body.revision, body.by)
    return sample(station, sample_id)


@router.post("/samples/{sample_id}/reopen")
def reopen(station: TheStation, sample_id: PathId, body: Reopening) -> WholeSample:
    station.samples.reopen(sample_id, body.reason, body.by)
    return sample(station, sample_id)


@router.post("/samples/{sample_id}/delete")
def delete(station: TheStation, sample_id: PathId, body: Change) -> Deletion:
    """For good, with its fields, images and names."""
    return station.samples.delete(sample_id, body.revision, body.by)


@router.get("/deletions")
def deletions(station: TheStation, limit: Annotated[int, Query(ge=0, le=LAST_ID)] = 200) -> DeletionList:
    """Newest first."""
    with station.reading() as db:
        return DeletionList(deletions=erasing.deletions(db, limit))


def _details(body: NewSample | SampleChange) -> Json:
    details = body.model_dump(include={"name", "culture", "operator", "notes"}, exclude_none=True)
    return details | ({"counted_at": stamp(body.counted_at)} if body.counted_at else {})
