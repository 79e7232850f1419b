"""A lab's own normal values."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from appliance.store import references
from appliance.store.references import SavedReference
from appliance.web.api.common import Act, Id, Name, PathId, TheStation

MOST_SAMPLES = 200  # all their objects are in memory at once

router = APIRouter(prefix="/references")


class ReferenceList(BaseModel):
    references: list[SavedReference]


class NewReference(Act):
    name: Name
    sample_ids: list[Id] = Field(min_length=1, max_length=MOST_SAMPLES)


@router.get("")
def list_references(station: TheStation, assay: str | None = None) -> ReferenceList:
    """Newest first, the retired ones too."""
    with station.reading() as db:
        return ReferenceList(references=references.listed(db, assay))


@router.post("")
def save_reference(station: TheStation, body: NewReference) -> SavedReference:
    """Built from the samples' pooled fields as they are now."""
    return _saved(station, station.references.create(body.name, body.sample_ids, body.by))


@router.post("/{reference_id}/retire")
def retire_reference(station: TheStation, reference_id: PathId, body: Act) -> SavedReference:
    """It can no longer be chosen. Samples that have chosen it keep it."""
    station.references.retire(reference_id, body.by)
    return _saved(station, reference_id)


def _saved(station: TheStation, reference_id: int) -> SavedReference:
    with station.reading() as db:
        return references.get(db, reference_id)
