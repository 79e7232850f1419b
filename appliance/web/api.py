"""The routes under /api."""

from threading import Semaphore
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Request, Response

from appliance import __version__
from appliance.assays.registry import assay_names, load_assay
from appliance.daemon.pictures import picture_of
from appliance.daemon.station import Station
from appliance.errors import RefusalError
from appliance.store.reader import LAST_ID
from appliance.web.shapes import Answer, BenchSettings, DaemonStatus, Declaration, Problem, ResultList, WholeResult

T = TypeVar("T")
Responses = dict[int | str, dict[str, Any]]
NOT_FOUND: Responses = {404: {"model": Problem}}
JPEG: Responses = {**NOT_FOUND, 200: {"content": {"image/jpeg": {}}}}

router = APIRouter(prefix="/api")
_decoding = Semaphore(2)  # a decoded image can take hundreds of megabytes


async def _station(request: Request) -> Station:
    station: Station = request.app.state.station
    return station


TheStation = Annotated[Station, Depends(_station)]
ResultId = Annotated[int, Path(ge=0, le=LAST_ID)]


@router.get("/status")
def status(station: TheStation) -> DaemonStatus:
    """Answers once the daemon is ready."""
    return DaemonStatus(
        version=__version__,
        assay=station.bench.assay.name,
        method=station.bench.analyser.method,
        simulated=station.simulated,
        sources=station.source_statuses(),
        revision=station.writer.revision,
    )


@router.get("/results")
def results(
    station: TheStation,
    limit: Annotated[int, Query(ge=0, le=LAST_ID)] = 50,
    before: Annotated[int | None, Query(ge=0, le=LAST_ID, description="Only results older than this id.")] = None,
) -> ResultList:
    """Newest first, without their objects."""
    listed = station.reader.newest(limit, before)
    return ResultList.model_validate({"total": station.reader.total(), "results": listed})


@router.get("/results/{result_id}", responses=NOT_FOUND)
def result(station: TheStation, result_id: ResultId) -> WholeResult:
    return WholeResult.model_validate(_found(station.reader.whole(result_id), f"result {result_id}"))


@router.get("/results/{result_id}/picture", response_class=Response, responses=JPEG)
def picture(station: TheStation, result_id: ResultId) -> Response:
    """The pixels that were analysed, upright, in 8 bits; a large image is scaled down."""
    image, page = _found(station.reader.image_and_page(result_id), f"picture of result {result_id}")
    try:
        with _decoding:
            return Response(picture_of(image, page), media_type="image/jpeg")
    except RefusalError as refusal:
        raise HTTPException(404, f"result {result_id} has no picture: {refusal}") from None


@router.get("/results/{result_id}/thumbnail", response_class=Response, responses=JPEG)
def thumbnail(station: TheStation, result_id: ResultId) -> Response:
    jpeg = _found(station.reader.thumbnail(result_id), f"thumbnail of result {result_id}")
    return Response(jpeg, media_type="image/jpeg")


@router.get("/assays/{name}", responses=NOT_FOUND)
def assay(name: str) -> Declaration:
    """What an assay declares: enough to show its results and ask for its settings."""
    declared = _found(load_assay(name) if name in assay_names() else None, f"assay {name!r}")
    return Declaration(
        name=declared.name,
        title=declared.title,
        labels=list(declared.labels),
        quantities=list(declared.quantities),
        methods={key: method.description for key, method in declared.methods.items()},
        settings_schema=declared.settings.model_json_schema(),
        required_settings=dict(declared.required_settings),
    )


@router.get("/settings")
def settings(station: TheStation) -> BenchSettings:
    """The settings that the next field gets."""
    bench, values = station.bench, station.bench.settings
    waiting = station.reader.count_awaiting_settings(bench.assay.name)
    return BenchSettings(values=values, fixed=list(bench.fixed), missing=bench.missing_from(values), waiting=waiting)


@router.post("/settings", responses={400: {"model": Problem}})
def answer(station: TheStation, body: Answer) -> BenchSettings:
    """Gives the facts that no image holds. A result that already has a value keeps it."""
    station.bench.answer(body.values, body.by, complete_waiting=body.complete_waiting)
    return settings(station)


def _found(value: T | None, what: str) -> T:
    if value is None:
        raise HTTPException(404, f"there is no {what}")
    return value
