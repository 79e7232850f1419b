"""Runs a station until it is told to end."""

import asyncio
import logging
import socket
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait

import uvicorn
from starlette.concurrency import run_in_threadpool

from appliance import __version__
from appliance.config.web import Web
from appliance.daemon.health.process import notify, told_to_end
from appliance.daemon.health.watchdog import Watchdog
from appliance.daemon.station import Station
from appliance.sources.arrival import Source
from appliance.web.server import address_of, create_server

STARTING_POLL_S = 0.02
REQUESTS_GRACE_S = 1.0

log = logging.getLogger(__name__)


def serve(station: Station, sources: Sequence[Source], listener: socket.socket, web: Web) -> None:
    """Starts the sources, prints the page's address, and returns when told to end. Call it inside `as_service`."""
    if told_to_end.is_set():
        return
    server = create_server(station, web)
    for source in sources:
        station.start(source)
    print(f"Scopeside is at {address_of(listener, web)} (Ctrl+C stops it)", flush=True)
    if station.live:
        print(f"The camera's picture is at {address_of(listener, web)}live", flush=True)
    # Off the main thread, where uvicorn would take the signals for itself.
    with ThreadPoolExecutor(1, "web") as thread:
        serving = thread.submit(asyncio.run, _serve(server, listener, Watchdog(station)))
        serving.add_done_callback(lambda _: told_to_end.set())
        told_to_end.wait()
        server.should_exit = True
        wait([serving], REQUESTS_GRACE_S)
        station.stop()  # which also breaks off an upload that is still being analysed
        serving.result()


async def _serve(server: uvicorn.Server, listener: socket.socket, watchdog: Watchdog) -> None:
    async with asyncio.TaskGroup() as tasks:
        reporting = tasks.create_task(_report(server, watchdog))
        await server.serve([listener])
        reporting.cancel()


async def _report(server: uvicorn.Server, watchdog: Watchdog) -> None:
    while not server.started:
        await asyncio.sleep(STARTING_POLL_S)
    log.info("Scopeside %s is ready", __version__)
    notify("READY=1")
    while True:
        # By the way that a request takes, so that a stuck loop or pool starves the watchdog too.
        await run_in_threadpool(watchdog.feed)
        await asyncio.sleep(watchdog.interval_s)
