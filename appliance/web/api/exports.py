"""Stored results as files."""

from collections.abc import Iterator
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO, Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from appliance.exports.printing import POLICY
from appliance.exports.request import ExportRequest
from appliance.exports.stored import open_export
from appliance.web.api.common import Responses, TheStation

A_FILE: Responses = {200: {"content": {"*/*": {"schema": {"type": "string", "format": "binary"}}}}}
CHUNK_BYTES = 1 << 18

router = APIRouter(tags=["exports"])


@router.get("/export", response_class=StreamingResponse, responses=A_FILE)
def export(station: TheStation, request: Annotated[ExportRequest, Query()]) -> StreamingResponse:
    """The file is finished before its first byte is sent, so a failure is an error and never half a file."""
    with ExitStack() as until_finished:
        file = until_finished.enter_context(TemporaryFile())
        with open_export(station.folder, request) as made:
            made.write(file)
        until_finished.pop_all()
    is_report = request.format == "report"
    headers = {
        "Content-Disposition": f"{'inline' if is_report else 'attachment'}; filename*=UTF-8''{quote(made.name)}",
        "Content-Length": str(file.tell()),
    }
    policy = {"Content-Security-Policy": POLICY} if is_report else {}
    return StreamingResponse(_chunks(file), headers=headers | policy, media_type=made.media_type)


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(CHUNK_BYTES):
            yield chunk
