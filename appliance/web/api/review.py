"""Changing a field. Each route answers with the field as it then is."""

from fastapi import APIRouter
from pydantic import Field

from appliance.daemon.placing import Destination
from appliance.pipeline.review import Edit
from appliance.sources.arrival import Side
from appliance.store.erasing import Deletion
from appliance.web.api.common import Change, Id, PathId, SettingValues, TheStation
from appliance.web.api.results import WholeResult, result

router = APIRouter(prefix="/results/{result_id}", tags=["review"])


class NewEdit(Change):
    edit: Edit


class FieldSettings(Change):
    settings: SettingValues


class Move(Change):
    sample_id: Id | None = Field(description="Null takes it out of its sample.")
    side: Side | None = None
    adopt_settings: bool = Field(False, description="Move it even if it must take another chamber or dilution.")


@router.post("/edits")
def edit(station: TheStation, result_id: PathId, body: NewEdit) -> WholeResult:
    station.fields.edit(result_id, body.revision, body.edit, body.by)
    return result(station, result_id)


@router.patch("")
def change_settings(station: TheStation, result_id: PathId, body: FieldSettings) -> WholeResult:
    """Corrects the settings of a field that is in no sample."""
    station.fields.change_settings(result_id, body.revision, body.settings, body.by)
    return result(station, result_id)


@router.post("/move")
def move(station: TheStation, result_id: PathId, body: Move) -> WholeResult:
    """To another sample, or to the other side of the chamber."""
    to = Destination(body.sample_id, body.side)
    station.fields.move(result_id, body.revision, to, body.by, adopt_settings=body.adopt_settings)
    return result(station, result_id)


@router.post("/retry")
def retry(station: TheStation, result_id: PathId) -> WholeResult:
    """Analyses a refused or failed file again. The answer is the new result, which has its own id."""
    return result(station, station.intake.retry(result_id))


@router.post("/delete")
def delete_field(station: TheStation, result_id: PathId, body: Change) -> Deletion:
    """For good."""
    deletion = station.fields.delete(result_id, body.revision, body.by)
    station.slide_queue.drop_ended()
    return deletion
