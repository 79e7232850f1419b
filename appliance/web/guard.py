"""Keeps other sites' pages, open in the same browser, from reading or changing anything."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK_NAMES = ["127.0.0.1", "localhost"]
RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # The same address shows another data folder tomorrow, with other results under the same ids.
    "Cache-Control": "no-cache",
}


class SameOriginOnly:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in RESPONSE_HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)  # the report brings its own policy
                if scope["path"].startswith("/api/"):  # or a deleted sample would live on in the browser's cache
                    MutableHeaders(scope=message)["Cache-Control"] = "no-store"
            await send(message)

        app = self._app
        if scope["type"] != "lifespan" and is_from_another_site(Headers(scope=scope), scope["path"]):
            app = JSONResponse({"detail": "requests from other sites are refused"}, 403)
        await app(scope, receive, send_with_headers)


def is_from_another_site(headers: Headers, path: str) -> bool:
    """Programs send neither header. A link to the page is fine; an embedded image comes without an Origin."""
    own_origin = f"http://{headers.get('host')}"
    embedded = path.startswith("/api/") and headers.get("sec-fetch-site") in ("cross-site", "same-site")
    return embedded or headers.get("origin", own_origin) != own_origin
