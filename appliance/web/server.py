"""Serves a station on this machine's loopback address."""

import errno
import logging
import signal
import socket
from collections.abc import Sequence

import uvicorn

from appliance.daemon.station import Station
from appliance.errors import ScopesideError
from appliance.sources.arrival import Source
from appliance.web.app import create_app

HOST = "127.0.0.1"
SHUTDOWN_S = 2


def listen(port: int) -> socket.socket:
    """Port 0 takes any free one."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be opened ({error.strerror})"
        raise ScopesideError(f"port {port} {cause}; choose another with --port") from None
    # Inherited by each connection. Without it, every answer on a kept connection waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    return f"http://{HOST}:{listener.getsockname()[1]}/"


def create_server(station: Station) -> uvicorn.Server:
    config = uvicorn.Config(
        create_app(station),
        log_config=None,
        access_log=False,
        proxy_headers=False,
        timeout_graceful_shutdown=SHUTDOWN_S,
    )
    return uvicorn.Server(config)


def serve(station: Station, sources: Sequence[Source], listener: socket.socket) -> None:
    """Starts the sources, prints the page's address, and returns on SIGTERM or Ctrl+C."""
    logging.basicConfig(format="%(levelname)s: %(message)s")
    server = create_server(station)
    # uvicorn raises the signal again when it is done; the default handlers would then skip our cleaning up.
    for ending in (signal.SIGTERM, signal.SIGINT):
        signal.signal(ending, server.handle_exit)
    for source in sources:
        station.start(source)
    print(f"Scopeside is at {address_of(listener)} (Ctrl+C stops it)", flush=True)
    if station.live:
        print(f"The camera's picture is at {address_of(listener)}live", flush=True)
    server.run([listener])
