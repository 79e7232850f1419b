"""Named objectives and their pixel sizes."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from appliance.chambers import chamber_named
from appliance.errors import UsageError
from appliance.live.objective import pixel_size_from_micrometer, pixel_size_from_ruling
from appliance.store import objectives
from appliance.store.objectives import Objective, Origin
from appliance.web.api.common import Body, Name, PathId, TheStation
from appliance.web.api.live import TheLoop

router = APIRouter(prefix="/objectives", tags=["objectives"])


class ObjectiveList(BaseModel):
    objectives: list[Objective]


class TypedObjective(Body):
    name: Name
    um_per_px: float = Field(ge=0.001, le=1000)


class MeasuredObjective(Body):
    """Give one of `chamber` and `division_um`, for what is under the camera."""

    name: Name
    chamber: str | None = None
    division_um: float | None = Field(None, ge=0.1, le=1000, description="Between a stage micrometer's finest ticks.")


@router.get("")
def saved(station: TheStation) -> ObjectiveList:
    with station.reading() as db:
        return ObjectiveList(objectives=objectives.objectives(db))


@router.post("")
def save(station: TheStation, body: TypedObjective) -> Objective:
    """In place of any with that name. Samples that were made with that one stay as they are."""
    return _saved(station, body.name, body.um_per_px, "typed")


@router.post("/measure")
def measure(station: TheStation, live: TheLoop, body: MeasuredObjective) -> Objective:
    """Saves the pixel size that the camera's present frame gives."""
    if body.chamber and not body.division_um:
        chamber = chamber_named(body.chamber)
        return _saved(station, body.name, pixel_size_from_ruling(live.setup.raw_frame(), chamber), "ruling")
    if body.division_um and not body.chamber:
        um_per_px = pixel_size_from_micrometer(live.setup.raw_frame(), body.division_um)
        return _saved(station, body.name, um_per_px, "micrometer")
    raise UsageError("give either the chamber or the micrometer's division_um")


@router.delete("/{objective_id}")
def forget(station: TheStation, objective_id: PathId) -> ObjectiveList:
    with station.writer.transaction() as db:
        objectives.delete_objective(db, objective_id)
    return saved(station)


def _saved(station: TheStation, name: str, um_per_px: float, origin: Origin) -> Objective:
    with station.writer.transaction() as db:
        return objectives.save_objective(db, name, um_per_px, origin)
