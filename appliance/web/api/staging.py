"""Confirming stages, teaching a method from them, and staging the rest with it."""

from collections.abc import Sequence

from fastapi import APIRouter
from pydantic import BaseModel, Field
from sqlite_utils import Database

from appliance.assays.findings import FoundObject
from appliance.daemon import model_desk
from appliance.daemon.station import Station
from appliance.store import fields, samples
from appliance.store.pooled import fields_with_objects, pooled_ids
from appliance.teach.card import Check, Classifier
from appliance.teach.examples import staging_of
from appliance.teach.model import TaughtModel
from appliance.teach.shelf import Shelf
from appliance.web.api.common import Act, Name, PathId, TheStation

router = APIRouter(tags=["staging"])


class DeclaredStaging(BaseModel):
    stages: dict[str, str] = Field(description="Each stage's label.")
    unstaged: str
    evidence: list[str]
    thing: str
    specimen: str


class Queued(BaseModel):
    result_id: int
    object: FoundObject
    staged_by: str | None = Field(description="`person`, a taught model's key, or null while nobody has decided.")


class Queue(BaseModel):
    name: str
    assay: str
    signed: bool
    staging: DeclaredStaging
    revisions: dict[int, int] = Field(description="Of its fields, by id.")
    objects: list[Queued] = Field(description="The counted ones, field by field.")


class TaughtMethod(BaseModel):
    name: str
    sha256: str
    taught_at: str
    taught_by: str
    passed: bool = Field(description="Whether any of its modules stages by itself.")
    obstacle: str | None = Field(description="Why it cannot analyse new images here.")
    checks: list[Check]
    notes: list[str]


class TaughtMethods(BaseModel):
    methods: list[TaughtMethod] = Field(description="Newest first.")
    teaching: str | None = Field(description="The name of the one that is being taught.")


class Lesson(Act):
    name: Name
    classifier: Classifier = "softmax"


class Remaining(Act):
    method: Name


class Staged(BaseModel):
    staged: int


@router.get("/samples/{sample_id}/staging")
def sample_queue(station: TheStation, sample_id: PathId) -> Queue:
    """The objects of its pooled fields."""
    with station.reading() as db:
        sample = samples.get(db, sample_id)
        ids = pooled_ids(db, sample)
        return _queue(station, db, ids, sample.name, sample.assay, signed=bool(sample.signed_at))


@router.get("/results/{result_id}/staging")
def field_queue(station: TheStation, result_id: PathId) -> Queue:
    with station.reading() as db:
        field = fields.listing(db, result_id)
        return _queue(station, db, [result_id], field["image"], field["assay"], signed=field["signed"])


@router.post("/samples/{sample_id}/staging")
def stage_sample(station: TheStation, sample_id: PathId, body: Remaining) -> Staged:
    """Stages the objects that nobody has decided on, by a taught method."""
    return Staged(staged=station.staging.stage_sample(sample_id, body.method, body.by))


@router.post("/results/{result_id}/staging")
def stage_field(station: TheStation, result_id: PathId, body: Remaining) -> Staged:
    return Staged(staged=station.staging.stage_field(result_id, body.method, body.by))


@router.get("/assays/{name}/taught")
def taught(station: TheStation, name: str) -> TaughtMethods:
    job, shelf = station.models.errands.last, station.staging.shelf(name)
    teaching = job.method if job and (job.kind, job.state) == ("teaching", "running") else None
    return TaughtMethods(methods=[_described(each, shelf) for each in shelf.models()], teaching=teaching)


@router.post("/assays/{name}/taught")
def teach(station: TheStation, name: str, body: Lesson) -> TaughtMethod:
    """Learns from every stage that a person has confirmed, and answers when that is done."""
    station.models.teach_and_wait(name, model_desk.Lesson(body.name, body.classifier), body.by)
    shelf = station.staging.shelf(name)
    return _described(shelf.model(body.name), shelf)


def _queue(station: Station, db: Database, ids: Sequence[int], name: str, assay: str, *, signed: bool) -> Queue:
    staging = staging_of(station.bench.assay_named(assay))
    objects = [
        Queued(result_id=result_id, object=each, staged_by=staging.staged_by(each))
        for result_id, field in fields_with_objects(db, ids).items()
        for each in field.report.objects
        if each.counted
    ]
    return Queue(
        name=name,
        assay=assay,
        signed=signed,
        staging=DeclaredStaging.model_validate(staging, from_attributes=True),
        revisions={each: fields.place_of(db, each).revision for each in ids},
        objects=objects,
    )


def _described(model: TaughtModel, shelf: Shelf) -> TaughtMethod:
    return TaughtMethod(
        name=model.name,
        sha256=model.sha256,
        passed=model.card.is_usable,
        obstacle=shelf.obstacle(model),
        **model.card.model_dump(include={"taught_at", "taught_by", "checks", "notes"}),
    )
