"""Taking models in and giving them out, as files."""

from asyncio import Lock
from pathlib import PurePosixPath
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel

from appliance.assays.registry import assay_names
from appliance.daemon.station import Station
from appliance.errors import ConflictError, NotFoundError
from appliance.store import slide_copies
from appliance.teach.card import Card
from appliance.teach.importing.listing import LabModel, lab_models
from appliance.teach.importing.package import MOST_FILE_BYTES
from appliance.teach.importing.removing import remove_model
from appliance.web.api.common import Actor, TheStation
from appliance.web.api.exports import A_FILE
from appliance.web.body_limit import FILE_BODY, announced_bytes, file_chunks

router = APIRouter(tags=["models"])

_adding = Lock()


class AddedModel(BaseModel):
    name: str
    sha256: str
    card: Card


@router.post("/assays/{name}/models", status_code=201, openapi_extra=FILE_BODY)
async def add(
    station: TheStation,
    request: Request,
    name: str,
    by: Actor,
    file: Annotated[str, Query(min_length=1, max_length=255, description="The file's name.")],
    method: Annotated[str | None, Query(max_length=200, description="By default the file's name.")] = None,
    card: Annotated[str | None, Query(max_length=8000, description="The text of its card.")] = None,
) -> AddedModel:
    """The body is an ONNX file, a zipped package or an exported model. Nothing is kept unless it passes its checks."""
    if name not in assay_names():
        raise NotFoundError(f"there is no assay {name!r}")
    station.housekeeper.check_room()
    chunks = file_chunks(request, MOST_FILE_BYTES, "leave all weights but the ONNX ones out of it")
    if _adding.locked():
        raise ConflictError("another model is being added; wait for that")
    async with _adding:
        with slide_copies.incoming(station.folder.images, "model", announced_bytes(request.scope)) as copy:
            with copy.open("wb") as written:
                async for chunk in chunks:
                    await run_in_threadpool(written.write, chunk)

            def check_and_keep() -> AddedModel:
                from appliance.teach.importing.adding import add_model  # slow to import
                from appliance.teach.importing.opening import Offer

                offer = Offer(copy, PurePosixPath(file).name, name, ("the card", card.encode()) if card else None)
                model = add_model(station.folder, offer, method, by)
                return AddedModel(name=model.name, sha256=model.sha256, card=model.card)

            return await run_in_threadpool(check_and_keep)


@router.get("/assays/{name}/models/{method}", response_class=Response, responses=A_FILE)
def download(station: TheStation, name: str, method: str) -> Response:
    """A taught or imported model as one file, which another Scopeside can add."""
    path = _model(station, name, method).path
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(path.name)}"}
    return Response(path.read_bytes(), headers=headers, media_type="application/octet-stream")


class Removed(BaseModel):
    removed: str


@router.delete("/assays/{name}/models/{method}")
def remove(station: TheStation, name: str, method: str) -> Removed:
    """Answers 409 while it is in use."""
    _model(station, name, method)
    job = station.models.errands.last
    if job and job.state == "running" and job.assay == name:
        raise ConflictError(f"{method} may be in use by the {job.kind} that is running; wait for that")
    with station.writer.transaction() as db:  # so that nobody promotes it meanwhile
        remove_model(db, station.folder, station.bench.assay_named(name), method)
    return Removed(removed=method)


def _model(station: Station, assay: str, method: str) -> LabModel:
    for each in lab_models(station.folder):
        if (each.assay, each.name) == (assay, method):
            return each
    raise NotFoundError(f"{assay} has no taught or imported model {method!r}")
