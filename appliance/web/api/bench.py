"""The daemon's state, the assays, and the settings of fields that are in no sample."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from appliance import __version__
from appliance.assays.declaration import Label, Quantity, Sampling, SizeGate
from appliance.assays.presentation import Distribution, Goal, Levels, TwoSlides
from appliance.assays.registry import assay_names
from appliance.daemon.bench import missing_from
from appliance.daemon.health.problems import Trouble, troubles_of
from appliance.daemon.live.loop import LiveLoop
from appliance.daemon.whole_slides.status import JobStatus
from appliance.errors import NotFoundError
from appliance.simulation.stage import StageState
from appliance.sources.arrival import SourceStatus
from appliance.sources.camera.messages import State
from appliance.sources.camera.spec import Kind
from appliance.store import fields, samples, search
from appliance.web.api.common import Act, TheStation

router = APIRouter(tags=["bench"])


class CameraReport(BaseModel):
    kind: Kind
    name: str
    state: State
    cause: str | None = Field(description="Why it is not live.")
    analysed: int = Field(description="Frames so far.")
    problem: str | None = Field(description="Why its frames are not being counted, if that is not the camera's doing.")
    stage: StageState | None = Field(description="The simulator's stage, and the truth about its sample.")


class DaemonStatus(BaseModel):
    version: str
    assay: str
    method: str
    simulated: bool
    sources: list[SourceStatus]
    camera: CameraReport | None
    problems: list[Trouble] = Field(description="All that is wrong just now, such as a lost folder or a filling disk.")
    jobs: list[JobStatus] = Field(description="The whole slides that are being analysed.")
    collecting: int | None = Field(description="The id of the sample that new pictures go to.")
    revision: int = Field(description="Changes whenever anything stored does.")


class Choices(BaseModel):
    assays: dict[str, str] = Field(description="Each installed assay's title, by its name.")
    operators: list[str]


class DeclaredGallery(BaseModel):
    title: str
    labels: list[str] = Field(description="Empty for all.")
    ranked: bool
    turn_by: str | None
    caption: list[str]


class DeclaredControls(BaseModel):
    signal: str
    negative: str
    positive: str
    grade: str
    pattern: str
    patterns: list[str]


class Declaration(BaseModel):
    name: str
    title: str
    labels: list[Label]
    quantities: list[Quantity]
    methods: dict[str, str]
    settings_schema: dict[str, Any]
    required_settings: dict[str, Any] = Field(description="The facts that no image holds, each with its usual value.")
    sampling: Sampling | None
    size_gate: SizeGate | None
    movable_area: bool
    parts: list[Label] = Field(description="A parts mask numbers them from 1.")
    levels: Levels | None
    goal: Goal | None
    two_slides: TwoSlides | None
    galleries: list[DeclaredGallery]
    distributions: list[Distribution]
    study: bool = Field(description="Whether a sample has tables of statistics.")
    reference: bool = Field(description="Whether a lab can build its own reference.")
    controls: DeclaredControls | None
    staging: bool = Field(description="Whether its objects have stages to confirm and teach.")


class BenchSettings(BaseModel):
    values: dict[str, Any]
    fixed: list[str] = Field(description="Set when the daemon was started, and not to be changed here.")
    missing: list[str]
    waiting: int = Field(description="How many stored results await settings.")


class Answer(Act):
    values: dict[str, str | int | float | bool]
    complete_waiting: bool = Field(True, description="Also give these values to earlier results that lack them.")


@router.get("/status")
def status(station: TheStation) -> DaemonStatus:
    """Answers once the daemon is ready."""
    revision = station.writer.revision
    with station.reading() as db:
        collecting, method = samples.collecting(db), station.bench.recipe(db).method
    return DaemonStatus(
        version=__version__,
        assay=station.bench.assay.name,
        method=method,
        simulated=station.simulated,
        sources=station.source_statuses(),
        camera=_camera_report(station.live) if station.live else None,
        problems=troubles_of(station),
        jobs=station.job_statuses(),
        collecting=collecting.id if collecting else None,
        revision=revision,
    )


def _camera_report(live: LiveLoop) -> CameraReport:
    camera = live.setup.camera
    return CameraReport(kind=camera.spec.kind, analysed=live.analysed, problem=live.problem, **vars(camera.status))


@router.get("/choices")
def choices(station: TheStation) -> Choices:
    """What forms and filters offer."""
    assays = {name: station.bench.assay_named(name).title for name in assay_names()}
    with station.reading() as db:
        return Choices(assays=assays, operators=search.operators(db))


@router.get("/assays/{name}")
def assay(station: TheStation, name: str) -> Declaration:
    """What an assay declares: enough to show its results and ask for its settings."""
    if name not in assay_names():
        raise NotFoundError(f"there is no assay {name!r}")
    declared = station.bench.assay_named(name)
    return Declaration(
        name=declared.name,
        title=declared.title,
        labels=list(declared.labels),
        quantities=list(declared.quantities),
        methods={key: method.description for key, method in declared.methods.items()},
        settings_schema=declared.settings.model_json_schema(),
        required_settings=dict(declared.required_settings),
        sampling=declared.sampling,
        size_gate=declared.size_gate,
        movable_area=declared.movable_area,
        parts=list(declared.parts),
        levels=declared.levels,
        goal=declared.goal,
        two_slides=declared.two_slides,
        galleries=[DeclaredGallery(**vars(each), ranked=each.rank is not None) for each in declared.galleries],
        distributions=list(declared.distributions),
        study=declared.study is not None,
        reference=declared.reference is not None,
        controls=DeclaredControls(**vars(declared.controls)) if declared.controls else None,
        staging=declared.staging is not None,
    )


@router.get("/settings")
def settings(station: TheStation) -> BenchSettings:
    """The settings that the next field gets, unless it goes to a sample."""
    bench = station.bench
    with station.reading() as db:
        values, waiting = bench.settings(db), fields.count_awaiting_settings(db, bench.assay.name)
    return BenchSettings(
        values=values, fixed=list(bench.fixed), missing=missing_from(bench.assay, values), waiting=waiting
    )


@router.post("/settings")
def answer(station: TheStation, body: Answer) -> BenchSettings:
    """Gives the facts that no image holds. A result that already has a value keeps it."""
    station.fields.answer(body.values, body.by, complete_waiting=body.complete_waiting)
    return settings(station)
