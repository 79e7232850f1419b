"""Runs a station until it is told to end."""

import logging
import signal
import socket
from collections.abc import Sequence

from appliance.config.web import Web
from appliance.daemon.station import Station
from appliance.sources.arrival import Source
from appliance.web.server import address_of, create_server


def serve(station: Station, sources: Sequence[Source], listener: socket.socket, web: Web) -> None:
    """Starts the sources, prints the page's address, and returns on SIGTERM or Ctrl+C."""
    logging.basicConfig(format="%(levelname)s: %(message)s")
    server = create_server(station, web)
    # uvicorn raises the signal again when it is done; the default handlers would then skip our cleaning up.
    for ending in (signal.SIGTERM, signal.SIGINT):
        signal.signal(ending, server.handle_exit)
    for source in sources:
        station.start(source)
    print(f"Scopeside is at {address_of(listener, web)} (Ctrl+C stops it)", flush=True)
    if station.live:
        print(f"The camera's picture is at {address_of(listener, web)}live", flush=True)
    server.run([listener])
