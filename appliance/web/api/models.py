"""Teaching, rehearsing and promoting methods, and analysing stored pictures again."""

from typing import Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from appliance.assays.declaration import Assay
from appliance.assays.registry import assay_names
from appliance.daemon import promoting
from appliance.daemon.errands import Errand
from appliance.daemon.model_desk import Learn, Lesson
from appliance.daemon.promoting import Use
from appliance.daemon.station import Station
from appliance.errors import NotFoundError
from appliance.store import promotions, rehearsals
from appliance.store.promotions import MethodChange
from appliance.store.rehearsals import Difference, Rehearsal
from appliance.store.staged import checked_or_corrected
from appliance.teach.card import Card, Classifier
from appliance.teach.rehearsal.editions import base_of, editions_of
from appliance.teach.rehearsal.kept import hashes_of
from appliance.teach.rehearsal.suggesting import Suggestion
from appliance.web.api.common import Act, Name, PathId, TheStation

router = APIRouter(tags=["models"])


class DescribedMethod(BaseModel):
    name: str
    origin: Literal["shipped", "lab"]
    description: str
    sha256: dict[str, str] = Field(description="Of a lab's model, or else of the method's networks, by name.")
    problem: str | None = Field(description="Why it cannot analyse pictures.")
    card: Card | None


class Models(BaseModel):
    assay: str
    reviewed: int = Field(description="The fields that a person has corrected or checked.")
    uses: list[Use] = Field(description="The assay's default, and then its protocols.")
    methods: list[DescribedMethod]
    rehearsals: list[Rehearsal] = Field(description="The last of each pair of methods, newest first.")
    changes: list[MethodChange] = Field(description="Newest first.")


class Suggestions(BaseModel):
    fields: list[Suggestion]


class LastJob(BaseModel):
    job: Errand | None


class WholeRehearsal(Rehearsal):
    differences: list[Difference] = Field(description="The fields on which the two differ most.")


class Teaching(Act):
    name: Name
    hold_back: bool = Field(True, description="Leave about a quarter of the fields out, and rehearse on those.")
    learn: Learn = Field("all", description="`all` is whatever the fields can teach.")
    classifier: Classifier = "softmax"


class Rehearsing(Act):
    method: Name
    against: Name | None = Field(None, description="By default, the method that is used without a protocol.")
    stored: bool = Field(False, description="Rehearse against the answers that were stored with the fields.")


class Promotion(Act):
    method: Name
    protocol: Name | None = Field(None, description="Null for the assay's default.")
    override: Name | None = Field(None, description="Why it is promoted though no rehearsal has cleared it.")


class GoingBack(Act):
    leaving: Name = Field(description="The method that is in use there. If it is another, the answer is 409.")
    protocol: Name | None = Field(None, description="Null for the assay's default.")


class Again(Act):
    method: Name | None = Field(None, description="By default, the one that its protocol or else its assay has now.")


class Added(BaseModel):
    id: int | None = Field(description="Of the new result. Null for a whole slide, which becomes a job.")


@router.get("/assays/{name}/models")
def models(station: TheStation, name: str) -> Models:
    assay = _assay(station, name)
    names = dict.fromkeys([*(each.name for each in editions_of(assay).models()), *assay.methods])
    with station.reading() as db:
        return Models(
            assay=name,
            reviewed=len(checked_or_corrected(db, name)),
            uses=promoting.uses(db, station.bench, assay),
            methods=[_described(assay, each) for each in names],
            rehearsals=[each for each in rehearsals.latest(db, name) if promoting.is_current(assay, each)],
            changes=promotions.changes(db, name),
        )


@router.get("/assays/{name}/suggestions")
def suggestions(station: TheStation, name: str) -> Suggestions:
    """The unreviewed fields that are most worth correcting."""
    with station.reading() as db:
        reviewed = [row["id"] for row in checked_or_corrected(db, _assay(station, name).name)]
        return Suggestions(fields=station.models.suggester.suggest(db, name, reviewed))


@router.post("/assays/{name}/teach", status_code=202)
def teach_method(station: TheStation, name: str, body: Teaching) -> Errand:
    """Starts to learn from the reviewed fields."""
    lesson = Lesson(body.name, body.classifier, body.learn, body.hold_back)
    return station.models.teach(_assay(station, name).name, lesson, body.by)


@router.post("/assays/{name}/rehearse", status_code=202)
def rehearse(station: TheStation, name: str, body: Rehearsing) -> Errand:
    return station.models.rehearse(_assay(station, name).name, body.method, body.against, body.by, stored=body.stored)


@router.get("/model-job")
def last_job(station: TheStation) -> LastJob:
    """The teaching, rehearsal or reanalysis that is running, or else the last since the daemon started."""
    return LastJob(job=station.models.errands.last)


@router.post("/model-job/{job_id}/cancel")
def cancel_job(station: TheStation, job_id: PathId) -> LastJob:
    station.models.errands.cancel(job_id)
    return last_job(station)


@router.get("/rehearsals/{rehearsal_id}")
def rehearsal(station: TheStation, rehearsal_id: PathId) -> WholeRehearsal:
    with station.reading() as db:
        found = rehearsals.get(db, rehearsal_id)
        return WholeRehearsal(**dict(found), differences=rehearsals.differences(db, rehearsal_id))


@router.post("/assays/{name}/promote")
def promote(station: TheStation, name: str, body: Promotion) -> Models:
    """For samples to come. Answers 409 unless a rehearsal found the method no worse than the one in use."""
    station.models.promote(_assay(station, name).name, body.method, body.protocol, body.by, body.override)
    return models(station, name)


@router.post("/assays/{name}/go-back")
def go_back(station: TheStation, name: str, body: GoingBack) -> Models:
    station.models.go_back(_assay(station, name).name, body.leaving, body.protocol, body.by)
    return models(station, name)


@router.post("/results/{result_id}/reanalyse")
def reanalyse_field(station: TheStation, result_id: PathId, body: Again) -> Added:
    """Adds a result in no sample. The first stays as it is."""
    station.housekeeper.check_room()
    added = station.models.reanalysis.of_field(result_id, body.method, body.by)
    station.slide_queue.wake()
    return Added(id=added)


@router.post("/samples/{sample_id}/reanalyse", status_code=202)
def reanalyse_sample(station: TheStation, sample_id: PathId, body: Again) -> Errand:
    """Starts a job that adds a sample with a new result for each picture. The first stays as it is."""
    station.housekeeper.check_room()
    return station.models.reanalysis.of_sample(sample_id, body.method, body.by, station.slide_queue.wake)


def _assay(station: Station, name: str) -> Assay[Any]:
    if name not in assay_names():
        raise NotFoundError(f"there is no assay {name!r}")
    return station.bench.assay_named(name)


def _described(assay: Assay[Any], name: str) -> DescribedMethod:
    editions, problem = editions_of(assay), promoting.why_unusable(assay, name)
    if base_of(name) in editions.shipped:
        method = assay.method(name)
        about: dict[str, Any] = {"description": method.description, "sha256": hashes_of(method.models), "card": None}
        return DescribedMethod(name=name, origin="shipped", problem=problem, **about)
    model = editions.model(name)
    about = {"description": "" if problem else assay.method(name).description, "sha256": {model.key: model.sha256}}
    return DescribedMethod(name=name, origin="lab", problem=problem, card=model.card, **about)
