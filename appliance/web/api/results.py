"""Finding and reading results, each of which is one field."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from appliance.assays.findings import FoundObject, Guide, Summary
from appliance.daemon.pictures import PICTURE_SIDE_PX, ShownFrames, as_jpeg
from appliance.daemon.station import Station
from appliance.errors import NotFoundError, RefusalError
from appliance.exports.close_up import close_up
from appliance.imaging.frame import Frame
from appliance.pipeline import Status
from appliance.pipeline.review import Review
from appliance.sources.arrival import Side, SourceKind
from appliance.store import fields
from appliance.store.reviewed import field_sizes
from appliance.store.search import FieldSearch, find_fields
from appliance.web.api.common import PathId, Responses, Sizes, TheStation

JPEG: Responses = {200: {"content": {"image/jpeg": {}}}}

router = APIRouter(prefix="/results", tags=["results"])
_shown = ShownFrames()


class ListedResult(BaseModel):
    """A withheld or unknown value is null."""

    id: int
    image: str
    status: Status
    error: str | None
    assay: str
    method: str
    width: int | None
    height: int | None
    um_per_px: float | None
    um_per_px_source: str | None
    seconds: float | None
    warnings: list[str]
    summary: Summary
    page: int
    pages: int
    settings: dict[str, Any]
    image_sha256: str | None
    model_sha256: dict[str, str]
    version: str
    guides: list[Guide]
    taken_at: str = Field(description="ISO 8601, in UTC.")
    source: SourceKind
    simulated: bool
    awaits_settings: bool = Field(description="Some values wait for facts that no image holds.")
    replaced: bool = Field(description="Its file was half-written or tried again, and has a newer result.")
    sample_id: int | None
    sample_name: str | None
    signed: bool
    side: Side
    left_out: bool
    edited: bool
    revision: int = Field(description="Grows with every change to it.")


class FieldEvent(BaseModel):
    made_at: str
    made_by: str
    action: fields.Action
    detail: dict[str, Any]
    settings: dict[str, Any]
    summary: Summary


class WholeResult(ListedResult):
    objects: list[FoundObject]
    review: Review
    history: list[FieldEvent] = Field(description="Oldest first. The first is the machine's answer; the last holds.")


class ResultList(BaseModel):
    total: int
    results: list[ListedResult]


@router.get("")
def results(station: TheStation, search: Annotated[FieldSearch, Query()]) -> ResultList:
    """Newest first, without their objects."""
    with station.reading() as db:
        total, ids = find_fields(db, search)
        return ResultList.model_validate({"total": total, "results": fields.listed(db, ids)})


@router.get("/{result_id}")
def result(station: TheStation, result_id: PathId) -> WholeResult:
    with station.reading() as db:
        return WholeResult.model_validate(fields.whole(db, result_id))


@router.get("/{result_id}/sizes")
def sizes(station: TheStation, result_id: PathId) -> Sizes:
    with station.reading() as db:
        gate = station.bench.assay_named(fields.listing(db, result_id)["assay"]).size_gate
        return Sizes(sizes=field_sizes(db, result_id, gate) if gate else [])


@router.get("/{result_id}/picture", response_class=Response, responses=JPEG)
def picture(station: TheStation, result_id: PathId) -> Response:
    """The pixels that were analysed, upright, in 8 bits; a large image is scaled down."""
    return Response(as_jpeg(_frame(station, result_id), PICTURE_SIDE_PX), media_type="image/jpeg")


class CloseUp(BaseModel):
    turn_by: str | None = Field(None, description="A measure in degrees, whose direction is to point up.")
    span: float | None = Field(None, ge=1, le=10_000, description="How many of the image's pixels it shows across.")
    side: int = Field(160, ge=16, le=1024, description="Its own size in pixels.")


@router.get("/{result_id}/objects/{object_id}/close-up", response_class=Response, responses=JPEG)
def object_close_up(
    station: TheStation, result_id: PathId, object_id: PathId, asked: Annotated[CloseUp, Query()]
) -> Response:
    """A dim field is brightened, by one factor for all its objects."""
    with station.reading() as db:
        found = fields.object_of(db, result_id, object_id)
    pixels = close_up(_frame(station, result_id), found, turn_by=asked.turn_by, side_px=asked.side, span_px=asked.span)
    return Response(as_jpeg(Frame(pixels), asked.side), media_type="image/jpeg")


def _frame(station: Station, result_id: int) -> Frame:
    with station.reading() as db:
        image_file, page = fields.place_of(db, result_id).image_file, fields.listing(db, result_id)["page"]
    if image_file is None:
        raise NotFoundError(f"result {result_id} has no picture")
    try:
        return _shown.frame(station.folder.images / image_file, page)
    except RefusalError as refusal:
        raise NotFoundError(f"result {result_id} has no picture: {refusal}") from None


@router.get("/{result_id}/thumbnail", response_class=Response, responses=JPEG)
def thumbnail(station: TheStation, result_id: PathId) -> Response:
    with station.reading() as db:
        return Response(fields.thumbnail(db, result_id), media_type="image/jpeg")
