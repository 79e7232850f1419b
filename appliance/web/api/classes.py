"""A lab's own classes."""

from fastapi import APIRouter
from pydantic import Field

from appliance.assays.declaration import Label
from appliance.assays.own_classes import new_class
from appliance.store.own_classes import keep_classes, kept_classes
from appliance.web.api.common import Body, Name, TheStation

router = APIRouter(prefix="/assays/{name}/classes", tags=["review"])


class NewClass(Body):
    name: Name
    counts_as: Name = Field(description="The assay's label that its objects count as in every figure.")
    colour: Name | None = Field(default=None, description="Such as #ff9100. By default one that is free.")


@router.get("")
def classes(station: TheStation, name: str) -> list[Label]:
    """The lab's own, oldest first."""
    return kept_classes(station.bench.assay_named(name), station.folder)


@router.post("")
def add_class(station: TheStation, name: str, body: NewClass) -> list[Label]:
    """To add one that is there already changes nothing."""
    assay = station.bench.assay_named(name)
    label = new_class(assay, body.name, body.counts_as, body.colour)
    keep_classes(assay, station.folder, [label])
    return classes(station, name)
