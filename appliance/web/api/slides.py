"""Slides. Each route that changes one answers with the slide as it then is."""

from io import StringIO
from threading import Semaphore
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Response
from pydantic import AfterValidator, BaseModel, Field, StrictInt

from appliance.daemon.raw_pictures import picture_between
from appliance.daemon.slide_desk import MOST_WELLS, NewWell, SlideDesk, Verdict
from appliance.daemon.station import Station
from appliance.errors import NotFoundError, RefusalError, UsageError
from appliance.exports.csv_file import ENCODING
from appliance.exports.names import safe_name
from appliance.exports.slide_table import write_slide
from appliance.pipeline.wells import Contents, Role, parse_dilution, suggest_contents
from appliance.store import fields, samples, slides
from appliance.store.slide_reading import SlideReading, read_slide
from appliance.store.sql import LAST_ID
from appliance.web.api.common import Act, Body, Id, Name, NamedAct, OptionalName, PathId, SettingValues, TheStation
from appliance.web.api.exports import A_FILE
from appliance.web.api.pictures import JPEG
from appliance.web.slide_assays import slide_assays

MOST_CANDIDATES = 200
Dilution = Annotated[StrictInt | str, AfterValidator(parse_dilution), Field(description="80, 1:80 or 1/80.")]
Position = Annotated[int, Field(ge=1, le=999)]
RawValue = Annotated[float, Query(ge=-1e12, le=1e12)]

router = APIRouter(prefix="/slides", tags=["slides"])
_decoding = Semaphore(2)  # a decoded image can take hundreds of megabytes


class SlideList(BaseModel):
    assays: dict[str, str] = Field(description="The title of each installed assay that has controls, by its name.")
    slides: list[slides.Slide]


class NewSlide(Act):
    """As for a sample, what is left out comes from the protocol, or else from the bench."""

    name: Name
    protocol: str | None = None
    assay: str | None = None
    method: str | None = None
    objective: str | None = None
    settings: SettingValues = Field(default_factory=dict)


class SlideChange(Body):
    name: Name


class WellSetup(Body):
    sample_id: Id | None = Field(None, description="An existing sample. Without it, one is made.")
    position: Position | None = Field(None, description="By default the first free one.")
    role: Role = "patient"
    specimen: OptionalName = ""
    dilution: Dilution | None = None


class NewWells(Act):
    wells: list[WellSetup] = Field(min_length=1, max_length=MOST_WELLS)


class WellChange(Act):
    """Only what is given changes. A `dilution` of null removes it."""

    position: Position | None = None
    role: Role | None = None
    specimen: OptionalName | None = None
    dilution: Dilution | None = None


class WellVerdict(Body):
    sample_id: Id
    revision: Id = Field(description="The well's `revision` that you saw. If that is out of date, the answer is 409.")
    pattern: Name | None = Field(None, description="By default the machine's.")


class Confirming(NamedAct):
    wells: list[WellVerdict] = Field(min_length=1, max_length=MOST_WELLS)


class Candidate(BaseModel):
    sample_id: int
    name: str
    counted_at: str
    pooled: int
    suggested: Contents


class CandidateList(BaseModel):
    candidates: list[Candidate]


@router.get("")
def newest(
    station: TheStation,
    limit: Annotated[int, Query(ge=0, le=LAST_ID)] = 50,
    before: Annotated[int, Query(ge=0, le=LAST_ID, description="Only those older than this id.")] = LAST_ID,
    sample: Annotated[int | None, Query(ge=0, le=LAST_ID, description="Only the one that holds this sample.")] = None,
) -> SlideList:
    """Newest first."""
    with station.reading() as db:
        return SlideList(assays=slide_assays(station.bench), slides=slides.newest(db, limit, before, sample))


@router.post("")
def create(station: TheStation, body: NewSlide) -> SlideReading:
    with station.reading() as db:
        recipe = station.bench.recipe_after(db, body.protocol, body.assay, body.method, body.settings, body.objective)
    return slide(station, _desk(station).create(body.name, recipe, body.by))


@router.get("/pictures/{result_id}", response_class=Response, responses=JPEG)
def picture(
    station: TheStation,
    result_id: PathId,
    black: RawValue,
    white: RawValue,
    side: Annotated[int, Query(ge=16, le=2560, description="The longest side, in pixels.")] = 640,
) -> Response:
    """A field with its raw values from `black` to `white` spread evenly, whatever it holds."""
    if white - black < 1e-12:
        raise UsageError("white must be above black")
    with station.reading() as db:
        image_file, listed = fields.place_of(db, result_id).image_file, fields.listing(db, result_id)
    if image_file is None:
        raise NotFoundError(f"result {result_id} has no picture")
    try:
        with _decoding:
            path = station.folder.images / image_file
            jpeg = picture_between(path, listed["page"], black, white, side, pages=listed["pages"])
    except RefusalError as refusal:
        raise NotFoundError(f"result {result_id} has no picture: {refusal}") from None
    return Response(jpeg, media_type="image/jpeg")


@router.get("/{slide_id}")
def slide(station: TheStation, slide_id: PathId) -> SlideReading:
    with station.reading() as db:
        stored = slides.get(db, slide_id)
        return read_slide(db, stored, station.bench.assay_named(stored.recipe.assay))


@router.patch("/{slide_id}")
def rename(station: TheStation, slide_id: PathId, body: SlideChange) -> SlideReading:
    _desk(station).rename(slide_id, body.name)
    return slide(station, slide_id)


@router.post("/{slide_id}/delete")
def delete(station: TheStation, slide_id: PathId, body: Act) -> SlideList:
    """With its confirmations. Its samples stay, and lose their grades."""
    _desk(station).delete(slide_id, body.by)
    return newest(station)


@router.get("/{slide_id}/candidates")
def candidates(station: TheStation, slide_id: PathId) -> CandidateList:
    """The newest unsigned samples of its assay that are on no slide, each with what its name suggests."""
    with station.reading() as db:
        loose = samples.listed(db, slides.loose_samples(db, slides.get(db, slide_id).recipe.assay, MOST_CANDIDATES))
    return CandidateList(
        candidates=[
            Candidate(
                sample_id=each.id,
                name=each.name,
                counted_at=each.counted_at,
                pooled=each.pool.pooled,
                suggested=suggest_contents(each.name),
            )
            for each in loose
        ]
    )


@router.post("/{slide_id}/wells")
def add_wells(station: TheStation, slide_id: PathId, body: NewWells) -> SlideReading:
    """All of them, or none."""
    new = [
        NewWell(Contents(**each.model_dump(include={"role", "specimen", "dilution"})), each.sample_id, each.position)
        for each in body.wells
    ]
    _desk(station).add_wells(slide_id, new, body.by)
    return slide(station, slide_id)


@router.patch("/{slide_id}/wells/{sample_id}")
def change_well(station: TheStation, slide_id: PathId, sample_id: PathId, body: WellChange) -> SlideReading:
    contents = body.model_dump(include={"role", "specimen"}, exclude_none=True)
    contents |= body.model_dump(include={"dilution"}, exclude_unset=True)
    _desk(station).change_well(slide_id, sample_id, body.position, contents, body.by)
    return slide(station, slide_id)


@router.post("/{slide_id}/wells/{sample_id}/remove")
def remove_well(station: TheStation, slide_id: PathId, sample_id: PathId, body: Act) -> SlideReading:
    """Its sample stays, and loses its grade."""
    _desk(station).remove_well(slide_id, sample_id, body.by)
    return slide(station, slide_id)


@router.post("/{slide_id}/confirmations")
def confirm(station: TheStation, slide_id: PathId, body: Confirming) -> SlideReading:
    """All of them, or none."""
    _desk(station).confirm(slide_id, [Verdict(**dict(each)) for each in body.wells], body.by)
    return slide(station, slide_id)


@router.get("/{slide_id}/export", response_class=Response, responses=A_FILE)
def export(station: TheStation, slide_id: PathId, decimal_comma: bool = False) -> Response:
    """CSV, with a row for each well."""
    whole, text = slide(station, slide_id), StringIO(newline="")
    write_slide(text, whole, station.bench.assay_named(whole.recipe.assay), decimal_comma=decimal_comma)
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(safe_name(whole.name))}.csv"}
    return Response(text.getvalue().encode(ENCODING), headers=headers, media_type="text/csv")


def _desk(station: Station) -> SlideDesk:
    return SlideDesk(station.bench, station.writer)
