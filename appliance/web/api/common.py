"""What the routes of every topic share."""

from typing import Annotated, Any

from fastapi import Depends, Path, Request
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from appliance.daemon.station import Station
from appliance.store.sql import LAST_ID

Responses = dict[int | str, dict[str, Any]]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
OptionalName = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]
SettingValues = dict[str, str | int | float | bool | None]
PathId = Annotated[int, Path(ge=0, le=LAST_ID)]
Id = Annotated[int, Field(ge=0, le=LAST_ID)]


class Problem(BaseModel):
    detail: str


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Act(Body):
    by: Name = Field("API", description="Who does this, for the record.")


class Change(Act):
    revision: Id = Field(description="The `revision` that you last saw. If that is out of date, the answer is 409.")


class Sizes(BaseModel):
    sizes: list[float] = Field(description="The size gate's measure of each object that counts, or would without it.")


async def _station(request: Request) -> Station:
    station: Station = request.app.state.station
    return station


TheStation = Annotated[Station, Depends(_station)]
