"""Finding and reading results, each of which is one field."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from appliance.assays.findings import FoundObject, Guide, Summary
from appliance.pipeline import Status
from appliance.pipeline.review import Review
from appliance.sources.arrival import Side, SourceKind
from appliance.store import fields
from appliance.store.reviewed import field_sizes
from appliance.store.search import FieldSearch, find_fields
from appliance.web.api import pictures
from appliance.web.api.common import PathId, Sizes, TheStation

router = APIRouter(prefix="/results", tags=["results"])
router.include_router(pictures.router)


class SectionCount(BaseModel):
    section: int
    count: int
    labels: dict[str, int] = Field(description="The counted objects of each label that it has.")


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
    whole_slide: bool = False
    sections: list[SectionCount] = Field([], description="A whole slide's pieces of tissue.")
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
    again_of: int | None = Field(description="The result whose picture it has analysed again. Count only one of them.")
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
