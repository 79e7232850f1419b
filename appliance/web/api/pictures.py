"""What a field looks like: its picture, outlines, parts and marks, and close-ups of its objects."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Annotated

from fastapi import APIRouter, Path, Query, Response
from pydantic import BaseModel, Field

from appliance.assays.presentation import PooledField
from appliance.daemon.pictures import PICTURE_SIDE_PX, ShownFrames, ShownSlides, as_jpeg
from appliance.daemon.station import Station
from appliance.errors import NotFoundError, RefusalError
from appliance.exports.close_up import brightened, close_up, field_gain
from appliance.exports.gallery import exhibits
from appliance.exports.tints import Tint, tint_of
from appliance.exports.tracing import outlines_json
from appliance.imaging.frame import Frame
from appliance.imaging.whole_slide import Box, WholeSlide
from appliance.pipeline import Result
from appliance.store import fields
from appliance.web.api.common import PathId, Responses, TheStation

TILE_SIDE_PX = 512
TileIndex = Annotated[int, Path(ge=0, le=10_000)]
JPEG: Responses = {200: {"content": {"image/jpeg": {}}}}
PNG: Responses = {200: {"content": {"image/png": {}}}}
Outlines = Annotated[
    dict[int, list[list[float]]],
    Field(description="By id, the rings of each object that has pixels of its own. A ring is x, y, x, y and so on."),
]
Brighten = Annotated[bool, Query(description="Make a dim field visible, by one factor for all of it.")]

router = APIRouter(prefix="/{result_id}")
_shown, _slides = ShownFrames(), ShownSlides()


class Layers(BaseModel):
    part: list[int] = Field([], description="The numbers of the parts to show, from 1.")
    level: int | None = Field(None, description="The level whose marks to show, from 1.")


class CloseUp(Layers):
    turn_by: str | None = Field(None, description="A measure in degrees, whose direction is to point up.")
    span: float | None = Field(None, ge=1, le=100_000, description="How many of the image's pixels it shows across.")
    side: int = Field(160, ge=16, le=1024, description="Its own size in pixels.")


class FieldOutlines(BaseModel):
    outlines: Outlines


class Brightening(BaseModel):
    gain: float = Field(description="The factor of its close-ups and its brightened picture; 1 if it is not dim.")


class FieldGallery(BaseModel):
    spans: list[tuple[int, int]] = Field(description="Each object's id and the `span` of its close-up, in order.")


@router.get("/picture", response_class=Response, responses=JPEG)
def picture(station: TheStation, result_id: PathId, brighten: Brighten = False) -> Response:
    """The pixels that were analysed, upright, in 8 bits; a large image is scaled down."""
    with _picture(station, result_id) as shown:
        if isinstance(shown, WholeSlide):
            frame = Frame(shown.fitted(PICTURE_SIDE_PX))
        else:
            frame = brightened(shown) if brighten else shown
    return Response(as_jpeg(frame, PICTURE_SIDE_PX), media_type="image/jpeg")


@router.get("/tiles/{level}/{column}/{row}", response_class=Response, responses=JPEG)
def tile(
    station: TheStation, result_id: PathId, level: Annotated[int, Path(ge=0, le=11)], column: TileIndex, row: TileIndex
) -> Response:
    """512 x 512 pixels of a whole slide, each of which spans 2^`level` of its own. Beyond its edge is white."""
    span = TILE_SIDE_PX * 2**level
    with _picture(station, result_id) as slide:
        if not isinstance(slide, WholeSlide) or column * span >= slide.width or row * span >= slide.height:
            raise NotFoundError(f"result {result_id} has no such tile")
        if level and span >= 2 * max(slide.width, slide.height):
            raise NotFoundError(f"all of result {result_id} fits a tile of a lower level")
        pixels = slide.read(Box(column * span, row * span, span, span), (TILE_SIDE_PX, TILE_SIDE_PX))
    return Response(as_jpeg(Frame(pixels), TILE_SIDE_PX), media_type="image/jpeg")


@router.get("/thumbnail", response_class=Response, responses=JPEG)
def thumbnail(station: TheStation, result_id: PathId) -> Response:
    with station.reading() as db:
        return Response(fields.thumbnail(db, result_id), media_type="image/jpeg")


@router.get("/gain")
def gain(station: TheStation, result_id: PathId) -> Brightening:
    with _picture(station, result_id) as shown:
        return Brightening(gain=field_gain(shown) if isinstance(shown, Frame) else 1)


@router.get("/outlines")
def outlines(station: TheStation, result_id: PathId) -> FieldOutlines:
    """As reviewed, and smoothed for drawing. The exports have the exact ones."""
    with station.reading() as db:
        return FieldOutlines(outlines=outlines_json(fields.reviewed_findings(db, result_id)))


@router.get("/tint", response_class=Response, responses=PNG)
def tint(station: TheStation, result_id: PathId, layers: Annotated[Layers, Query()]) -> Response:
    """Parts and a level's marks as reviewed, in a see-through picture to lay over the field's."""
    return Response(_tint(station, result_id, layers).png(PICTURE_SIDE_PX), media_type="image/png")


@router.get("/galleries/{number}")
def gallery(station: TheStation, result_id: PathId, number: Annotated[int, Path(ge=0)]) -> FieldGallery:
    """`number` is its place among the assay's `galleries`, from 0."""
    with station.reading() as db:
        result = fields.load_result(db, result_id)
    galleries = station.bench.assay_named(result.assay).galleries
    if number >= len(galleries):
        raise NotFoundError(f"{result.assay} has no gallery {number}")
    field = {result_id: PooledField(result.method, result.report)} if result.report else {}
    return FieldGallery(spans=[(each.object.id, each.span) for each in exhibits(field, galleries[number])])


@router.get("/objects/{object_id}/close-up", response_class=Response, responses=JPEG)
def object_close_up(
    station: TheStation, result_id: PathId, object_id: PathId, asked: Annotated[CloseUp, Query()]
) -> Response:
    """A dim field is brightened, by one factor for all its objects. A whole slide is read at the detail needed."""
    with station.reading() as db:
        found = fields.object_of(db, result_id, object_id)
    layer = _tint(station, result_id, asked) if asked.part or asked.level is not None else None
    with _picture(station, result_id) as shown:
        pixels = close_up(shown, found, turn_by=asked.turn_by, side_px=asked.side, span_px=asked.span, tint=layer)
    return Response(as_jpeg(Frame(pixels), asked.side), media_type="image/jpeg")


@contextmanager
def _picture(station: Station, result_id: int) -> Iterator[Frame | WholeSlide]:
    with station.reading() as db:
        image_file, listing = fields.place_of(db, result_id).image_file, fields.listing(db, result_id)
    if image_file is None:
        raise NotFoundError(f"result {result_id} has no picture")
    try:
        if listing.get("whole_slide"):
            yield _slides.slide(station.folder.images / image_file)
        else:
            yield _shown.frame(station.folder.images / image_file, result_id, partial(_result, station, result_id))
    except RefusalError as refusal:
        raise NotFoundError(f"result {result_id} has no picture: {refusal}") from None


def _result(station: Station, result_id: int) -> Result:
    with station.reading() as db:
        return fields.load_result(db, result_id, objects=False)


def _tint(station: Station, result_id: int, layers: Layers) -> Tint:
    with station.reading() as db:
        revision = fields.place_of(db, result_id).revision
    return _tint_at(station, result_id, revision, frozenset(layers.part), layers.level)


@lru_cache(maxsize=2)  # every close-up of a gallery asks for the same
def _tint_at(station: Station, result_id: int, revision: int, parts: frozenset[int], level: int | None) -> Tint:
    with station.reading() as db:
        findings, assay = fields.reviewed_findings(db, result_id), fields.listing(db, result_id)["assay"]
    return tint_of(findings, station.bench.assay_named(assay), parts, level)
