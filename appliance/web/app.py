"""The web application round a running station."""

from asyncio import Semaphore
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect

from appliance import __version__
from appliance.config.web import Web
from appliance.daemon.station import Station
from appliance.errors import ConflictError, NotFoundError, ScopesideError
from appliance.store.database import STORAGE_ERRORS
from appliance.web import metrics, pages
from appliance.web.access.accounts_file import AccountsFile
from appliance.web.access.gate import Gate
from appliance.web.access.logins import Logins
from appliance.web.api import (
    accounts,
    bench,
    classes,
    culture,
    exports,
    health,
    live,
    model_files,
    models,
    objectives,
    protocols,
    results,
    review,
    samples,
    slide_jobs,
    slides,
    staging,
    uploads,
    validation,
    webhook,
)
from appliance.web.api.common import Problem
from appliance.web.body_limit import BodyLimit
from appliance.web.guard import Guard

STATIC = Path(__file__).parent / "static"
TOPICS = (
    bench,
    live,
    objectives,
    results,
    review,
    uploads,
    slide_jobs,
    samples,
    slides,
    staging,
    protocols,
    exports,
    webhook,
    culture,
    classes,
    models,
    model_files,
    validation,
    health,
    accounts,
)
STATUS_CODES: dict[type[ScopesideError], int] = {NotFoundError: 404, ConflictError: 409}
REFUSALS = (400, 401, 403, 404, 409, 413, 507)
UPLOADS_AT_ONCE = 2  # each is held whole in memory


def create_app(station: Station, web: Web = Web()) -> FastAPI:
    # FastAPI's own documentation pages load from a CDN, and its telemetry can be switched on from the environment.
    app = FastAPI(
        title="Scopeside",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.state.station = station
    app.state.upload_turns = Semaphore(UPLOADS_AT_ONCE)
    app.state.logins = Logins(AccountsFile(station.folder), required=web.reaches_others)
    # A request meets the last of these first.
    app.add_middleware(BodyLimit)
    app.add_middleware(Gate, logins=app.state.logins)
    app.add_middleware(Guard, web=web)
    for topic in TOPICS:
        app.include_router(topic.router, prefix="/api", responses={code: {"model": Problem} for code in REFUSALS})
    app.include_router(pages.router)
    app.include_router(metrics.router)
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.exception_handler(ScopesideError)
    def explain(request: Request, error: ScopesideError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, STATUS_CODES.get(type(error), 400))

    @app.exception_handler(RequestValidationError)
    def explain_malformed(request: Request, error: RequestValidationError) -> JSONResponse:
        # Without the input, which may be what JSON cannot hold, such as NaN.
        problems = [{key: each[key] for key in ("loc", "msg", "type")} for each in error.errors()]
        return JSONResponse({"detail": problems}, 422)

    @app.exception_handler(ClientDisconnect)
    def note_nothing(request: Request, error: ClientDisconnect) -> JSONResponse:
        return JSONResponse({"detail": "the request was broken off"}, 400)

    def explain_storage(request: Request, error: Exception) -> JSONResponse:
        return JSONResponse({"detail": f"the data folder cannot be used: {error}"}, 507)

    for kind in STORAGE_ERRORS:
        app.add_exception_handler(kind, explain_storage)
    return app
