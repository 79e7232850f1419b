"""Keeps other sites' pages, open in the same browser, from reading or changing anything, and keeps out plain HTTP."""

import re
import socket

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from appliance.config.web import Web, address_in, is_loopback

RESPONSE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
UNKNOWN_HOST = "Scopeside is not known by this name; its owner can add it to names under [web]"
OTHER_SITE = "requests from other sites are refused"
PROXY_ADVICE = "; a proxy must pass on Host and set X-Forwarded-Proto, and one on another machine be the proxy_address"
_HOST_AND_PORT = re.compile(r"(\[[0-9a-f:.]+\]|[a-z0-9_.-]+)(:[0-9]{1,5})?")


class Guard:
    def __init__(self, app: ASGIApp, web: Web) -> None:
        self._app, self._web = app, web
        self._advice = PROXY_ADVICE if web.behind_proxy else ""
        machine = socket.gethostname().lower()
        self._names = {*web.names, *((machine, f"{machine}.local") if web.reaches_others else ())}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in RESPONSE_HEADERS.items():
                    headers.setdefault(name, value)  # the report brings its own policy
                # A deleted sample must not live on in the browser's cache, nor a page after logging out.
                headers["Cache-Control"] = "no-cache" if scope["path"].startswith("/static/") else "no-store"
            await send(message)

        app = self._app
        if scope["type"] != "lifespan" and (refusal := self._refusal(scope)):
            app = JSONResponse({"detail": refusal[1]}, refusal[0])
        await app(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers = Headers(scope=scope)
        host, is_encrypted = headers.get("host", "").lower(), scope["scheme"] in ("https", "wss")
        if not self._is_own(host):
            return 400, UNKNOWN_HOST
        if not (is_encrypted or (scope["client"] and is_loopback(scope["client"][0]))):
            return 403, f"other machines are answered over https alone{self._advice}"
        own_origin = f"https://{host}".removesuffix(":443") if is_encrypted else f"http://{host}".removesuffix(":80")
        if headers.get("origin", own_origin) != own_origin or _is_embedded_elsewhere(headers, scope["path"]):
            return 403, OTHER_SITE + self._advice
        return None

    def _is_own(self, host: str) -> bool:
        """Another site can point its own name at this machine. It cannot do that with an address."""
        parsed = _HOST_AND_PORT.fullmatch(host)
        name = parsed[1].removesuffix(".") if parsed else ""
        return is_loopback(name) or name in self._names or (self._web.reaches_others and bool(address_in(name)))


def _is_embedded_elsewhere(headers: Headers, path: str) -> bool:
    """Programs send no such headers. A link to a page is fine; an embedded image comes without an Origin."""
    is_link = headers.get("sec-fetch-dest") == "document" and not path.startswith("/api/")
    return headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link
