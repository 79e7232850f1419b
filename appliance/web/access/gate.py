"""Stands before every route, so that a new one is closed without anybody's thinking of it."""

from contextvars import ContextVar
from urllib.parse import urlencode

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from appliance.config.web import is_loopback
from appliance.web.access.logins import Logins

OPEN_PATHS = frozenset(
    {
        "/login",
        "/api/login",
        "/static/icon.svg",
        "/static/login/main.js",
        "/static/login/page.css",
        "/static/shared/forms.css",
        "/static/shared/theme.css",
    }
)
UNDECLARED_PROXY = "through a proxy, Scopeside needs accounts, and behind_proxy = true under [web]"

current_login: ContextVar[str | None] = ContextVar("current_login", default=None)


class Gate:
    def __init__(self, app: ASGIApp, logins: Logins) -> None:
        self._app, self._logins = app, logins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app, login = self._app, None
        if scope["type"] != "lifespan" and self._logins.are_required():
            request = HTTPConnection(scope)
            login = self._login_of(request)
            if login is None and scope["path"] not in OPEN_PATHS:
                app = _turn_away(request)
        elif scope["type"] != "lifespan" and _is_published(HTTPConnection(scope)):
            app = JSONResponse({"detail": UNDECLARED_PROXY}, 403)
        before = current_login.set(login)
        try:
            await app(scope, receive, send)
        finally:
            current_login.reset(before)

    def _login_of(self, request: HTTPConnection) -> str | None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self._logins.holder_of_token(token.strip())
        return self._logins.holder_of_session(session_secret(request))


def cookie_name(request: HTTPConnection) -> str:
    """A host's ports share their cookies, and two daemons must not log each other out."""
    return f"{'__Host-' if request.scope['scheme'] == 'https' else ''}scopeside-{request.scope['server'][1]}"


def session_secret(request: HTTPConnection) -> str:
    return request.cookies.get(cookie_name(request), "")


def _is_published(request: HTTPConnection) -> bool:
    """By a proxy, under one of the `names`. Its connections come from loopback, whoever is behind them."""
    return "x-forwarded-for" in request.headers and not is_loopback(request.url.hostname or "")


def _turn_away(request: HTTPConnection) -> Response:
    if request.scope.get("method") == "GET" and "text/html" in request.headers.get("accept", ""):
        wanted = request.scope["raw_path"] + (b"?" + query if (query := request.scope["query_string"]) else b"")
        return RedirectResponse("/login" if wanted == b"/" else f"/login?{urlencode({'next': wanted})}", 303)
    return JSONResponse({"detail": "log in, or send an API token"}, 401, {"WWW-Authenticate": "Bearer"})
