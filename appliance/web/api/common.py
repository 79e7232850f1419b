"""What the routes of every topic share."""

from typing import Annotated, Any

from fastapi import Depends, Path, Query, Request
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from appliance.daemon.station import Station
from appliance.store.sql import LAST_ID
from appliance.web.access.gate import current_login

Responses = dict[int | str, dict[str, Any]]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
OptionalName = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]
SettingValues = dict[str, str | int | float | bool | None]
PathId = Annotated[int, Path(ge=0, le=LAST_ID)]
Id = Annotated[int, Field(ge=0, le=LAST_ID)]
WHO_ACTS = "Who does this, for the record. Where there are accounts, the login is recorded instead."


class Problem(BaseModel):
    detail: str


class Body(BaseModel):
    # Given a length, pydantic refuses half a character ("\ud800"), which neither SQLite nor an answer can hold.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_min_length=0)


class Act(Body):
    by: Name = Field("API", description=WHO_ACTS)

    @model_validator(mode="before")
    @classmethod
    def _by_the_login(cls, sent: Any) -> Any:
        login = current_login.get()
        return sent | {"by": login} if login and isinstance(sent, dict) else sent


class NamedAct(Act):
    """Without accounts, it must say who acts."""

    by: Name = Field(description=WHO_ACTS)


class Change(Act):
    revision: Id = Field(description="The `revision` that you last saw. If that is out of date, the answer is 409.")


class Sizes(BaseModel):
    sizes: list[float] = Field(description="The size gate's measure of each object that counts, or would without it.")


async def _station(request: Request) -> Station:
    station: Station = request.app.state.station
    return station


async def _actor(by: Annotated[Name, Query(description=WHO_ACTS)] = "API") -> str:
    return current_login.get() or by


Actor = Annotated[str, Depends(_actor)]  # for a route whose body is a file, and so cannot be an Act
TheStation = Annotated[Station, Depends(_station)]
