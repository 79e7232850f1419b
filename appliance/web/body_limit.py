"""Limits every request's body, whether it announces its length or comes in chunks."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from appliance.web.access.gate import OPEN_PATHS

MOST_BODY_BYTES = 1_000_000
MOST_STRANGERS_BYTES = 8_000
LONGEST_SILENCE_S = 60.0
FILE_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": {}}}}
_SCOPE_KEY = "scopeside.body_limit"


@dataclass
class _Limit:
    most: int
    refusal: str

    def check(self, size: int) -> None:
        if size > self.most:
            raise HTTPException(413, self.refusal)


class BodyLimit:
    """Starlette's own limit answers in plain text, and cannot tell what to do with a file that is too large."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        most = MOST_STRANGERS_BYTES if scope["path"] in OPEN_PATHS else MOST_BODY_BYTES
        scope[_SCOPE_KEY] = _Limit(most, f"the request is larger than {most / 1e3:,g} kB")
        size, is_whole = 0, False

        async def receive_within_limit() -> Message:
            nonlocal size, is_whole
            if is_whole:  # a streamed answer goes on listening, for the client's leaving
                return await receive()
            limit: _Limit = scope[_SCOPE_KEY]
            limit.check(announced_bytes(scope))
            try:
                async with asyncio.timeout(LONGEST_SILENCE_S):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, "the rest of the request never came", {"Connection": "close"}) from None
            size, is_whole = size + len(message.get("body", b"")), not message.get("more_body")
            limit.check(size)
            return message

        await self._app(scope, receive_within_limit, send)


def announced_bytes(scope: Scope) -> int:
    """0 for a body in chunks."""
    return int(Headers(scope=scope).get("content-length", 0))


def file_chunks(request: Request, most: int, cure: str) -> AsyncIterator[bytes]:
    """The one way to take a larger body. A file that announces more than `most` bytes is refused by this very call."""
    limit = request.scope[_SCOPE_KEY] = _Limit(most, f"the file is larger than {most / 1e6:g} MB; {cure}")
    limit.check(announced_bytes(request.scope))
    return request.stream()
