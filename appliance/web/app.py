"""The web application round a running station."""

from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.middleware.trustedhost import TrustedHostMiddleware

from appliance import __version__
from appliance.daemon.station import Station
from appliance.errors import UsageError
from appliance.web.api import router
from appliance.web.guard import LOOPBACK_NAMES, SameOriginOnly

STATIC = Path(__file__).parent / "static"


def create_app(station: Station) -> FastAPI:
    # FastAPI's own documentation pages load from a CDN, and its telemetry can be switched on from the environment.
    app = FastAPI(
        title="Scopeside",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.state.station = station
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=LOOPBACK_NAMES)  # against DNS rebinding
    app.add_middleware(SameOriginOnly)
    app.include_router(router)
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.get("/", include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    @app.exception_handler(UsageError)
    def explain(request: Request, error: UsageError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 400)

    return app
