"""Saved ways to analyse a sample."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from appliance.daemon import promoting
from appliance.errors import ConflictError
from appliance.store import protocols
from appliance.web.api.common import Act, Name, PathId, SettingValues, TheStation

router = APIRouter(prefix="/protocols", tags=["protocols"])


class ProtocolList(BaseModel):
    protocols: list[protocols.Protocol]


class NewProtocol(Act):
    """What is left out is taken from the bench as it is now, but a protocol keeps its method."""

    name: Name
    assay: str | None = None
    method: str | None = None
    objective: str | None = Field(None, description="A saved objective's name.")
    settings: SettingValues = Field(default_factory=dict)
    override: Name | None = Field(None, description="Why it is to have a method that no rehearsal has cleared.")


@router.get("")
def saved(station: TheStation) -> ProtocolList:
    with station.reading() as db:
        return ProtocolList(protocols=protocols.protocols(db))


@router.post("")
def save(station: TheStation, body: NewProtocol) -> protocols.Protocol:
    """In place of any with that name. Samples that were made with that one stay as they are."""
    with station.writer.transaction() as db:
        method = body.method or promoting.method_of_protocol(db, body.assay or station.bench.assay.name, body.name)
        recipe = station.bench.recipe(db, body.assay, method, body.settings, body.objective)
        return promoting.save_protocol(db, station.bench, body.name, recipe, body.by, body.override)


@router.delete("/{protocol_id}")
def forget(station: TheStation, protocol_id: PathId) -> ProtocolList:
    with station.writer.transaction() as db:
        protocol = protocols.protocol_with_id(db, protocol_id)
        if protocol.name in station.watched_protocols():
            raise ConflictError(f"a watched folder uses the protocol {protocol.name}; change the settings file first")
        promoting.delete_protocol(db, protocol)
    return saved(station)
