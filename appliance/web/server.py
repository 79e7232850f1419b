"""Serves a station on this machine's loopback address."""

import errno
import socket

import uvicorn

from appliance.config.web import Web
from appliance.daemon.station import Station
from appliance.errors import ScopesideError
from appliance.web.app import create_app

HOST = "127.0.0.1"
SHUTDOWN_S = 2


def listen(web: Web) -> socket.socket:
    """Port 0 takes any free one."""
    port = web.port
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be opened ({error.strerror})"
        raise ScopesideError(f"port {port} {cause}; choose another with --port") from None
    # Inherited by each connection. Without it, every answer on a kept connection waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket, web: Web = Web()) -> str:
    return f"http://{HOST}:{listener.getsockname()[1]}/"


def create_server(station: Station, web: Web = Web()) -> uvicorn.Server:
    config = uvicorn.Config(
        create_app(station, web),
        log_config=None,
        access_log=False,
        proxy_headers=False,
        timeout_graceful_shutdown=SHUTDOWN_S,
    )
    return uvicorn.Server(config)
