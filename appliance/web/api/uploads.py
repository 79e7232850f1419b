"""Images that are sent rather than saved into the watched folder."""

from asyncio import Semaphore
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool

from appliance.daemon.placing import Destination
from appliance.daemon.station import Station
from appliance.errors import UsageError
from appliance.sources.arrival import Arrival
from appliance.store import fields
from appliance.store.sql import LAST_ID
from appliance.web.api.common import TheStation
from appliance.web.api.results import ResultList

MOST_UPLOADED_BYTES = 200_000_000
FILE_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": {}}}}

router = APIRouter(tags=["results"])


@router.post("/uploads", openapi_extra=FILE_BODY)
async def upload(
    station: TheStation,
    request: Request,
    name: Annotated[str, Query(min_length=1, max_length=255, description="The file's name.")],
    sample: Annotated[int | None, Query(ge=0, le=LAST_ID, description="By default the collecting one, if any.")] = None,
    side: Annotated[int | None, Query(ge=1, le=2, description="With `sample`; by default its present side.")] = None,
) -> ResultList:
    """The body is the file's bytes. Each page gives a result; a file that cannot be used gives a refused one."""
    if station.simulated:
        raise UsageError("the demo keeps no real images; count yours with scopeside run")
    if side and sample is None:
        raise UsageError("a side needs a sample")
    chosen = None if sample is None else Destination(sample, None if side is None else 1 if side == 1 else 2)
    turns: Semaphore = request.app.state.upload_turns
    async with turns:
        content = await _content(request)
        return await run_in_threadpool(_take, station, Arrival("upload", name, lambda: content), chosen)


async def _content(request: Request) -> bytes:
    content = bytearray()
    async for chunk in request.stream():
        content += chunk
        if len(content) > MOST_UPLOADED_BYTES:
            limit = f"{MOST_UPLOADED_BYTES / 1e6:g} MB"
            raise HTTPException(413, f"the file is larger than {limit}; save it into the watched folder")
    return bytes(content)


def _take(station: Station, arrival: Arrival, chosen: Destination | None) -> ResultList:
    ids = station.intake.take(arrival, chosen)
    with station.reading() as db:
        return ResultList.model_validate({"total": len(ids), "results": fields.listed(db, ids)})
