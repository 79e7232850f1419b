"""Saved ways to analyse a sample."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from appliance.store import protocols
from appliance.web.api.common import Body, Name, PathId, SettingValues, TheStation

router = APIRouter(prefix="/protocols", tags=["protocols"])


class ProtocolList(BaseModel):
    protocols: list[protocols.Protocol]


class NewProtocol(Body):
    """What is left out is taken from the bench as it is now."""

    name: Name
    assay: str | None = None
    method: str | None = None
    objective: str | None = Field(None, description="A saved objective's name.")
    settings: SettingValues = Field(default_factory=dict)


@router.get("")
def saved(station: TheStation) -> ProtocolList:
    with station.reading() as db:
        return ProtocolList(protocols=protocols.protocols(db))


@router.post("")
def save(station: TheStation, body: NewProtocol) -> protocols.Protocol:
    """In place of any with that name. Samples that were made with that one stay as they are."""
    with station.writer.transaction() as db:
        recipe = station.bench.recipe(db, body.assay, body.method, body.settings, body.objective)
        return protocols.save_protocol(db, body.name, recipe)


@router.delete("/{protocol_id}")
def forget(station: TheStation, protocol_id: PathId) -> ProtocolList:
    with station.writer.transaction() as db:
        protocols.delete_protocol(db, protocol_id)
    return saved(station)
