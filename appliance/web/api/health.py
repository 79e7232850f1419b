"""The daemon's and the microscope's health."""

from dataclasses import replace
from datetime import date, timedelta
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from appliance.daemon.health.drift import Trend
from appliance.daemon.health.trend_desk import Course
from appliance.store.alerts import Alert
from appliance.web.api.common import Act, PathId, TheStation

router = APIRouter(prefix="/health", tags=["health"])


class InstrumentHealth(BaseModel):
    id: int
    source: str = Field(description="The camera or the watched folder.")
    assay: str
    objective: str | None
    width: int
    height: int
    um_per_px: float | None = Field(description="As first seen. It tells unnamed objectives apart.")
    normal_from: str | None = Field(description="The day from which a person had the normal values learnt again.")
    normal_by: str | None
    trends: list[Trend]


class Health(BaseModel):
    alerts: list[Alert] = Field(description="Newest first.")
    stalled: list[str] = Field(description="The parts of the daemon whose work no longer advances.")
    instruments: list[InstrumentHealth] = Field(description="The last used first.")


class Dust(BaseModel):
    specks: list[tuple[float, float]] | None = Field(
        description="Each one's x and y, as shares of the width and height. Null until enough fields were seen."
    )


@router.get("")
def health(station: TheStation, weeks: Annotated[int, Query(ge=1, le=520)] = 12) -> Health:
    """`weeks` limits the days that are listed, counted back from each instrument's last, and changes no verdict."""
    monitor = station.monitor
    instruments = [_within(each, weeks) for each in monitor.trends.courses()]
    return Health(alerts=monitor.alerts.all()[::-1], stalled=monitor.stalled(), instruments=instruments)


def _within(course: Course, weeks: int) -> InstrumentHealth:
    last = max((each.days[-1].day for each in course.trends if each.days), default=date.today().isoformat())
    before = (date.fromisoformat(last) - timedelta(weeks=weeks)).isoformat()
    trends = [replace(each, days=[day for day in each.days if day.day > before]) for each in course.trends]
    described = vars(course.instrument) | {"objective": course.instrument.objective or None, "trends": trends}
    return InstrumentHealth.model_validate(described)


@router.get("/instruments/{instrument_id}/dust")
def dust(station: TheStation, instrument_id: PathId) -> Dust:
    """What lies at the same place in the last fields."""
    return Dust(specks=station.monitor.trends.specks(instrument_id))


@router.post("/instruments/{instrument_id}/normal")
def take_as_normal(station: TheStation, instrument_id: PathId, body: Act) -> Health:
    """Learns the normal values again from today on, as after a new lamp. The history stays."""
    station.monitor.trends.take_as_normal(instrument_id, body.by)
    return health(station)
