"""Whole slides that are being analysed."""

from fastapi import APIRouter
from pydantic import Field

from appliance.daemon.whole_slides.status import JobStatus
from appliance.web.api.common import Act, Body, Id, PathId, TheStation
from appliance.web.api.results import WholeResult, result

router = APIRouter(prefix="/jobs", tags=["results"])


class Again(Body):
    result_id: Id = Field(description="A whole slide that was refused or cancelled, or that failed.")
    um_per_px: float | None = Field(None, ge=0.001, le=1000, description="In place of its own, if it has one.")


class Copy(Act):
    name: str = Field(max_length=4096, description="As the list of jobs gives it.")


class JobList(Body):
    jobs: list[JobStatus]


@router.get("")
def jobs(station: TheStation) -> JobList:
    """In the order of their turns. A job is gone from here when its result is there."""
    return JobList(jobs=station.job_statuses())


@router.post("")
def try_again(station: TheStation, body: Again) -> JobList:
    """Analyses the kept copy of a slide again. Its new result will take the old one's place."""
    station.slide_queue.retry(body.result_id, body.um_per_px)
    return jobs(station)


@router.post("/cancel-copy")
def cancel_copy(station: TheStation, body: Copy) -> JobList:
    """For a watched slide that has no id yet. Its refused result follows in a moment."""
    station.slide_keeper.cancel(body.name, body.by)
    return jobs(station)


@router.post("/{job_id}/cancel")
def cancel(station: TheStation, job_id: PathId, body: Act) -> WholeResult:
    """The answer is the slide's refused result."""
    return result(station, station.slide_queue.cancel(job_id, body.by))
