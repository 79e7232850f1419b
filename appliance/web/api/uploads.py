"""Images that are sent rather than saved into the watched folder."""

from asyncio import Semaphore
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from appliance.daemon.placing import Destination
from appliance.daemon.station import Station
from appliance.daemon.whole_slides.keeper import Intention
from appliance.errors import UsageError
from appliance.imaging.files import read_content
from appliance.imaging.limits import MOST_BYTES, MOST_SLIDE_BYTES
from appliance.imaging.whole_slide import is_slide
from appliance.imaging.whole_slide.formats import SCANNER_SUFFIXES, TIFF_SUFFIXES
from appliance.imaging.whole_slide.mirax import is_mirax
from appliance.pipeline.pages import NO_WHOLE_SLIDES, check_is_picture
from appliance.sources.arrival import Arrival
from appliance.sources.tree import VENDOR_SUFFIXES
from appliance.store import fields, slide_copies
from appliance.store.sql import LAST_ID
from appliance.web.api.common import TheStation
from appliance.web.api.results import ResultList
from appliance.web.body_limit import FILE_BODY, announced_bytes, file_chunks

MOST_UPLOADED_BYTES = 200_000_000

router = APIRouter(tags=["results"])


class Uploaded(ResultList):
    job: int | None = Field(None, description="A whole slide has no result yet, but this job.")


@router.post("/uploads", openapi_extra=FILE_BODY)
async def upload(
    station: TheStation,
    request: Request,
    name: Annotated[str, Query(min_length=1, max_length=255, description="The file's name.")],
    sample: Annotated[int | None, Query(ge=0, le=LAST_ID, description="By default the collecting one, if any.")] = None,
    side: Annotated[int | None, Query(ge=1, le=2, description="With `sample`; by default its present side.")] = None,
) -> Uploaded:
    """The body is the file's bytes. Each page gives a result; a file that cannot be used gives a refused one."""
    if station.simulated:
        raise UsageError("the demo keeps no real images; count yours with scopeside run")
    if side and sample is None:
        raise UsageError("a side needs a sample")
    if is_mirax(Path(name)):
        raise UsageError("an MRXS slide is a file and a folder; save both into the watched folder")
    station.housekeeper.check_room()
    chosen = None if sample is None else Destination(sample, None if side is None else 1 if side == 1 else 2)
    arrival, cure = Arrival("upload", name, bytes), "save it into the watched folder"
    if name.lower().endswith((*SCANNER_SUFFIXES, *TIFF_SUFFIXES)):
        if intention := await run_in_threadpool(station.slide_keeper.intention, arrival, chosen):
            return await _through_disk(station, request, arrival, chosen, intention)
        cure = NO_WHOLE_SLIDES if name.lower().endswith(SCANNER_SUFFIXES) else cure
    if name.lower().endswith(VENDOR_SUFFIXES):
        return await _through_disk(station, request, arrival, chosen, None)
    chunks = file_chunks(request, MOST_UPLOADED_BYTES, cure)
    turns: Semaphore = request.app.state.upload_turns
    async with turns:
        content = b"".join([chunk async for chunk in chunks])
        return await run_in_threadpool(_take, station, replace(arrival, read=lambda: content), chosen)


async def _through_disk(
    station: Station, request: Request, arrival: Arrival, chosen: Destination | None, intention: Intention | None
) -> Uploaded:
    """For a microscope's own formats, which are large, and with an `intention` for what may be a whole slide."""
    most = MOST_SLIDE_BYTES if intention else MOST_BYTES
    chunks = file_chunks(request, most, "export its parts one by one")
    with slide_copies.incoming(station.folder.images, arrival.name, announced_bytes(request.scope)) as copy:
        with copy.open("wb") as file:
            async for chunk in chunks:
                await run_in_threadpool(file.write, chunk)
        if intention is not None and await run_in_threadpool(is_slide, copy):
            job = await run_in_threadpool(station.slide_keeper.admit, arrival, copy, intention)
            return Uploaded(total=0, results=[], job=job)
        if intention:
            _check_size(copy.stat().st_size, MOST_UPLOADED_BYTES, "save it into the watched folder")
        async with request.app.state.upload_turns:
            return await run_in_threadpool(_take, station, replace(arrival, read=lambda: _picture(copy)), chosen)


def _picture(copy: Path) -> bytes:
    check_is_picture(copy)
    return read_content(copy)


def _check_size(size: int, most: int, cure: str) -> None:
    if size > most:
        raise HTTPException(413, f"the file is larger than {most / 1e6:g} MB; {cure}")


def _take(station: Station, arrival: Arrival, chosen: Destination | None) -> Uploaded:
    ids = station.intake.take(arrival, chosen)
    with station.reading() as db:
        return Uploaded.model_validate({"total": len(ids), "results": fields.listed(db, ids)})
