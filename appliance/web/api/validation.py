"""The validation report, and its figures."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query
from fastapi.responses import HTMLResponse, Response

from appliance.exports.printing import POLICY
from appliance.exports.validation.design import read_design
from appliance.exports.validation.report import Validation, validation_html, validation_of
from appliance.store.search import Moment
from appliance.web.api.common import Actor, TheStation

router = APIRouter(prefix="/assays/{name}/validation", tags=["exports"])


@router.get("")
def validation(
    station: TheStation,
    name: str,
    by: Actor,
    level: Annotated[list[str] | None, Query(description="A sample and its relative concentration: 7=0.5.")] = None,
    replicates: Annotated[list[str] | None, Query(description="Samples of one suspension: 7,8,9.")] = None,
    since: Annotated[Moment | None, Query(description="The start of the period of the reviewed fields.")] = None,
    until: Annotated[Moment | None, Query(description="Exclusive.")] = None,
) -> Validation:
    design = read_design(level or [], replicates or [], since, until)
    return validation_of(station.folder, station.bench.assay_named(name).name, design, by)


@router.get("/report", response_class=Response, responses={200: {"content": {"text/html": {}}}})
def validation_report(figures: Annotated[Validation, Depends(validation)]) -> HTMLResponse:
    return HTMLResponse(validation_html(figures), headers={"Content-Security-Policy": POLICY})
